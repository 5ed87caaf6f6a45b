import { useState } from "react";
import { type Connection, client, type Operation } from "../api.ts";
import { kinds } from "../kinds/kinds.ts";
import { useOrg } from "../shell/org.ts";
import { Check } from "../ui/checks.tsx";
import { AskForm } from "../ui/dialog.tsx";
import { pick, useEdit } from "../ui/edit.tsx";
import { type FormValues, TextField } from "../ui/fields.tsx";

/** Edits how a write operation is approved: whether it always needs a person, and the sentence that approvers read. */
export function ApprovalForm({
  connection,
  operation,
  close,
}: {
  connection: Connection;
  operation: Operation;
  close: () => void;
}) {
  const { org } = useOrg();
  const [alwaysAsk, setAlwaysAsk] = useState(operation.alwaysAsk);
  const edit = useEdit(pick(operation, ["alwaysAsk", "sentence"]));
  const named = { org, connection: connection.name, operation: operation.name };
  const save = (field: FormValues) =>
    client.operations.classify({ ...named, ...edit.changes({ alwaysAsk, sentence: field("sentence") || null }) });
  return (
    <AskForm submit="Save" close={close} run={save}>
      <Check checked={alwaysAsk} onChange={setAlwaysAsk}>
        Always ask a person, whatever the policy
      </Check>
      {!kinds[connection.kind].builtIn && (
        <TextField
          label="The sentence that approvers read"
          name="sentence"
          maxLength={300}
          defaultValue={edit.opened.sentence ?? ""}
          placeholder="Pay {{body.amount}} EUR on invoice {{id}}"
          hint="Optional. Each {{path}} is filled from the write's input, and approvers still see all the values below the sentence."
        />
      )}
      {edit.notice}
    </AskForm>
  );
}
