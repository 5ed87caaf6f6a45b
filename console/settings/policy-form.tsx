import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, client, type Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { ClassBadge } from "../ui/badge.tsx";
import { Checks } from "../ui/checks.tsx";
import { AskForm } from "../ui/dialog.tsx";
import { pick, useEdit } from "../ui/edit.tsx";
import { type FormValues, TextField } from "../ui/fields.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { NumberField } from "../ui/number-field.tsx";
import { counted } from "../ui/words.ts";

export type Terms = Outputs["policy"]["get"]["preset"];

export const WRITE_CLASSES: [Terms["classes"][number], string][] = [
  ["low", "Low consequence"],
  ["medium", "Medium consequence"],
  ["high", "High consequence"],
];

/** Fetches the enabled operations that a policy with these classes and holders would approve. */
export const usePreview = ({ classes, holders }: Pick<Terms, "classes" | "holders">) =>
  useQuery(
    api.policy.preview.queryOptions({
      input: { org: useOrg().org, classes, holders },
      placeholderData: keepPreviousData,
    }),
  );

/** Lists the operations that a policy would approve automatically. */
export const WouldRun = ({ query }: { query: ReturnType<typeof usePreview> }) => (
  <Loaded query={query}>
    {({ runs, stillWaiting }) => (
      <div className="space-y-2 rounded-md bg-sunken p-3">
        <p className="font-medium">
          Approved automatically: {counted(runs.length, "enabled operation")}. Still need a person: {stillWaiting}.
        </p>
        <ul className="space-y-1 empty:hidden">
          {runs.map((each) => (
            <li key={each.operation} className="wrap-anywhere">
              <code>{each.operation}</code> <ClassBadge of={each} />{" "}
              <span className="text-xs text-muted">
                held by {each.offeredTo.join(", ") || "nobody"}
                {each.stillWaitingFor.length > 0 &&
                  `. It still waits for a person when called by ${each.stillWaitingFor.join(", ")}.`}
              </span>
            </li>
          ))}
        </ul>
        <p className="text-xs text-muted">The policy also covers operations of these classes that are enabled later.</p>
      </div>
    )}
  </Loaded>
);

export function PolicyForm({
  state: { policy, preset },
  close,
}: {
  state: Outputs["policy"]["get"];
  close: () => void;
}) {
  const { org } = useOrg();
  const edit = useEdit({
    policy: policy && pick(policy, ["version", "name", "classes", "delaySeconds", "holders", "dailyCount"]),
  });
  const terms = edit.opened.policy ?? preset;
  const [classes, setClasses] = useState(terms.classes);
  const [holders, setHolders] = useState(terms.holders ?? []);
  const agents = useQuery(api.agents.list.queryOptions({ input: { org, limit: 1000 } })).data?.items ?? [];
  const covered = { classes, holders: holders.length > 0 ? holders : null };
  const preview = usePreview(covered);
  const save = (field: FormValues) =>
    client.policy.set({
      org,
      seen: { version: edit.seen.policy?.version ?? null },
      ...covered,
      name: field("name"),
      delaySeconds: Math.round(Number(field("delay")) * 60),
      dailyCount: field("dailyCount") ? Number(field("dailyCount")) : null,
    });
  return (
    <AskForm
      submit="Save the policy"
      close={close}
      run={save}
      disabled={classes.length === 0 || !preview.data || preview.isPlaceholderData}
    >
      <TextField
        label="Name"
        name="name"
        required
        defaultValue={terms.name}
        hint="This name is recorded on every write that the policy approves."
      />
      <Checks
        label="Writes that run without a person"
        hint="The policy never approves money writes, proofs or previews."
        options={WRITE_CLASSES}
        value={classes}
        onChange={setClasses}
      />
      <WouldRun query={preview} />
      <div className="flex gap-2">
        <NumberField
          label="Delay in minutes"
          name="delay"
          min={0}
          max={1440}
          defaultValue={terms.delaySeconds / 60}
          hint="During the delay, a person can revoke the write. That operation's writes then always wait for a person."
        />
        <NumberField
          label="Most in a day"
          name="dailyCount"
          whole
          min={1}
          defaultValue={terms.dailyCount}
          hint="Further writes wait for a person. Empty means no limit."
        />
      </div>
      <Checks
        label="Only for these agents"
        hint="If you choose none, the policy applies to all agents."
        options={agents.map(({ name }) => [name, name])}
        value={holders}
        onChange={setHolders}
      />
      {edit.notice}
    </AskForm>
  );
}
