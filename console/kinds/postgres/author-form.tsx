import { useState } from "react";
import { client, requireNew } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { AskForm } from "../../ui/dialog.tsx";
import { Radios, TextField } from "../../ui/fields.tsx";
import type { AuthorFormProps } from "../screens.ts";
import { SqlField } from "./sql-field.tsx";

const EFFECTS = {
  found: "Work it out from the statement",
  read: "It only reads, and is refused if it tries more",
  high: "It changes something",
};

export function AuthorForm({ connection, existing, close, onSaved, sql }: AuthorFormProps & { sql?: string }) {
  const { org } = useOrg();
  const [effect, setEffect] = useState<keyof typeof EFFECTS>("found");

  async function save(field: (name: string) => string) {
    const named = { org, connection, operation: existing?.name ?? field("name") };
    if (!existing) await requireNew(client.operations.get(named), `An operation named ${named.operation}`);
    await client.operations.author({
      ...named,
      sql: field("sql"),
      summary: field("summary"),
      description: existing?.description,
      class: effect === "found" ? undefined : effect,
    });
    onSaved?.(named.operation);
  }

  return (
    <AskForm submit="Save" close={close} run={save}>
      {!existing && (
        <TextField
          label="Name"
          name="name"
          required
          pattern="[A-Za-z_$][\w$]*"
          placeholder="getTerms"
          hint="Letters and digits, with no spaces."
        />
      )}
      <TextField
        label="Summary"
        name="summary"
        defaultValue={existing?.summary}
        placeholder="Get a supplier's payment terms"
        hint="Agents and approvers read this."
      />
      <SqlField
        defaultValue={existing?.route ?? sql}
        hint="One statement. Each :name becomes a typed input. Saving does not run it."
      />
      <Radios label="What it does" options={EFFECTS} value={effect} onChange={setEffect} />
      {existing && (
        <p className="text-muted">Saving resets its class, cancels its waiting writes and leaves it untested.</p>
      )}
    </AskForm>
  );
}
