// The part of the form for authoring an operation that all kinds of connection share.

import type { ReactNode } from "react";
import { client, type Inputs, type Operation, requireNew } from "../api.ts";
import type { AuthorFormProps } from "../kinds/screens.ts";
import { useOrg } from "../shell/org.ts";
import { AskForm } from "../ui/dialog.tsx";
import { pick, useEdit } from "../ui/edit.tsx";
import { type FormValues, NAME_FIELD, TextField } from "../ui/fields.tsx";

interface Props extends AuthorFormProps {
  example: { name: string; summary: string };
  definition: (field: FormValues) => Partial<Inputs["operations"]["author"]>;
  children: ReactNode;
}

export function AuthoredForm({ connection, existing, close, onSaved, example, definition, children }: Props) {
  const { org } = useOrg();
  const edit = useEdit<Partial<Operation>>(
    existing ? pick(existing, ["version", "route", "summary", "class", "money"]) : {},
  );
  async function save(field: FormValues) {
    const named = { org, connection, operation: existing?.name ?? field("name") };
    if (!existing) await requireNew(client.operations.get(named), `An operation named ${named.operation}`);
    await client.operations.author({
      ...definition(field),
      ...named,
      summary: field("summary"),
      description: existing?.description,
      seen: existing ? pick(edit.seen, ["version", "summary", "class", "money"]) : { version: null },
    });
    onSaved?.(named.operation);
  }
  return (
    <AskForm submit="Save" close={close} run={save}>
      {!existing && (
        <TextField
          label="Name"
          name="name"
          {...NAME_FIELD}
          placeholder={example.name}
          hint="Letters and digits, with no spaces."
        />
      )}
      <TextField
        label="Summary"
        name="summary"
        defaultValue={edit.opened.summary}
        placeholder={example.summary}
        hint="Agents and approvers read this."
      />
      {children}
      {existing && (
        <p className="text-muted">
          Saving resets the operation's class, cancels its waiting writes and marks it as untested.
        </p>
      )}
      {edit.notice}
    </AskForm>
  );
}
