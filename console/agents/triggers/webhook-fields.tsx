import { useState } from "react";
import type { Trigger } from "../../api.ts";
import { Button } from "../../ui/button.tsx";
import { type FormValues, TextField } from "../../ui/fields.tsx";
import { type Match, readValues, showValues } from "./match-values.ts";

export function readWebhook(field: FormValues): NonNullable<Trigger["webhook"]> {
  const paths = field.all("matchPath").map((path) => path.trim());
  const twice = paths.find((path, index) => paths.indexOf(path) < index);
  if (twice) throw new Error(`Two conditions name ${twice}. Put its values into one, with commas between them.`);
  const allowed = field.all("matchValues").map(readValues);
  const conditions = paths.map((path, index): [string, Match[string]] => {
    const values = allowed[index] ?? [];
    return [path, values.length === 1 ? (values[0] ?? values) : values];
  });
  return conditions.length > 0 ? { match: Object.fromEntries(conditions) } : {};
}

export function WebhookFields({ match = {} }: { match: Match | undefined }) {
  const [rows, setRows] = useState(() =>
    Object.entries(match).map(([path, allowed], key) => ({ key, path, values: showValues(allowed) })),
  );
  const add = () => setRows([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, path: "", values: "" }]);
  return (
    <>
      <p className="text-muted">
        A signed delivery starts a run, with its JSON body as the input. You get the address and the secret on this tab,
        once the draft is live.
      </p>
      <fieldset className="space-y-2">
        <legend className="font-medium">Only for deliveries that match</legend>
        <p className="text-muted">
          Without a condition, the agent's own writes can start it again, since the sender reports those too.
        </p>
        {rows.map(({ key, path, values }) => (
          <div key={key} className="grid items-end gap-2 sm:grid-cols-[1fr_1fr_auto]">
            <TextField label="Field" name="matchPath" required placeholder="action" defaultValue={path} />
            <TextField
              label="Is one of"
              name="matchValues"
              required
              placeholder="opened, reopened"
              defaultValue={values}
            />
            <Button
              look="quiet"
              className="justify-self-end"
              onClick={() => setRows(rows.filter((row) => row.key !== key))}
            >
              Remove
            </Button>
          </div>
        ))}
        {rows.length > 0 && (
          <p className="text-xs text-muted">
            A field is a path in the body, such as <code>issue.user.login</code>. Put text in quotes if it has a comma
            or looks like a number.
          </p>
        )}
        <Button onClick={add}>Add a condition</Button>
      </fieldset>
    </>
  );
}
