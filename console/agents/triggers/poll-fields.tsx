import { useQuery } from "@tanstack/react-query";
import { type ComponentProps, useId, useState } from "react";
import { type Agent, api, type Trigger } from "../../api.ts";
import { asObject } from "../../json.ts";
import { useOrg } from "../../shell/org.ts";
import { type FormValues, SelectField, TextField } from "../../ui/fields.tsx";
import { Notice, Problem } from "../../ui/notice.tsx";
import { NumberField } from "../../ui/number-field.tsx";
import { InputFields, readInput } from "../run-input.tsx";
import { keyPaths, likelyKey, listPaths } from "./list-paths.ts";

type Poll = NonNullable<Trigger["poll"]>;

const FIRST_MINUTES = 15;

function PathField({ options, ...field }: ComponentProps<typeof TextField> & { options: string[] }) {
  const list = useId();
  return (
    <>
      <TextField {...field} list={list} className="control font-mono" />
      <datalist id={list}>
        {options.filter(Boolean).map((path) => (
          <option key={path} value={path} />
        ))}
      </datalist>
    </>
  );
}

/** The fields that depend on the chosen read. `saved` is the stored poll, if that calls the same read. */
function ReadFields({ call, saved }: { call: string; saved: Poll | undefined }) {
  const { org } = useOrg();
  const { data, error } = useQuery(api.signatures.get.queryOptions({ input: { org, reference: call } }));
  const [typedItems, setItems] = useState(saved?.items);
  const [typedKey, setKey] = useState(saved?.key);
  const fields = data?.outputFields ?? [];
  const items = typedItems ?? listPaths(fields)[0] ?? "";
  const { _nextPage, ...properties } = asObject(data?.inputSchema.properties);
  return (
    <>
      <Problem error={error} />
      {(error || Object.keys({ ...properties, ...saved?.input }).length > 0) && (
        <InputFields
          label="The read's input"
          schema={data && { ...data.inputSchema, properties }}
          initial={saved?.input}
        />
      )}
      {fields.length > 0 && listPaths(fields).length === 0 && (
        <Notice tone="warn">So far this read has returned no list, and a poll needs one.</Notice>
      )}
      <div className="grid gap-3 sm:grid-cols-2">
        <PathField
          label="List of items"
          name="items"
          hint="The field of the answer that holds the list. Leave it empty if the answer is the list."
          options={listPaths(fields)}
          value={items}
          onChange={({ target }) => setItems(target.value)}
        />
        <PathField
          label="Key"
          name="key"
          hint="The field that identifies an item. Each value that is new starts one run."
          options={keyPaths(fields, items)}
          required={likelyKey(fields, items) !== "" && saved?.key !== ""}
          value={typedKey ?? likelyKey(fields, items) ?? ""}
          onChange={({ target }) => setKey(target.value)}
        />
      </div>
    </>
  );
}

export function PollFields({ agent, saved }: { agent: Agent; saved: Poll | undefined }) {
  const held = agent.operations.filter((each) => each.class === "read").map(({ name }) => name);
  const reads = [...new Set([...held, ...(saved ? [saved.call] : [])])];
  const [call, setCall] = useState(saved?.call ?? "");
  return (
    <>
      <input type="hidden" name="call" value={call} />
      <SelectField<string>
        label="Read"
        hint={reads.length === 0 && "This agent holds no read of its own. Add one on its Resources tab first."}
        required
        options={{ "": "Choose…", ...Object.fromEntries(reads.map((name) => [name, name])) }}
        value={call}
        onChange={setCall}
      />
      {call && <ReadFields key={call} call={call} saved={saved?.call === call ? saved : undefined} />}
      <NumberField
        label="Minutes between looks"
        name="minutes"
        hint="The first look only records what is there. After that, each new item is the input of one run."
        whole
        min={1}
        required
        defaultValue={saved?.minutes ?? FIRST_MINUTES}
      />
    </>
  );
}

export const readPoll = (field: FormValues): Poll => ({
  call: field("call"),
  input: readInput(field),
  items: field("items").trim(),
  key: field("key").trim(),
  minutes: Number(field("minutes")),
});
