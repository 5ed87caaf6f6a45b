import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Connection, client } from "../api.ts";
import { builtInKinds, kinds } from "../kinds/kinds.ts";
import { WRITE_CLASSES } from "../settings/policy-form.tsx";
import { useOrg } from "../shell/org.ts";
import { Checks } from "../ui/checks.tsx";
import { AskForm, DialogButton } from "../ui/dialog.tsx";
import { pick, useEdit } from "../ui/edit.tsx";
import { SelectField } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { Fact, Facts } from "../ui/values.tsx";
import { counted } from "../ui/words.ts";

function useDeciders() {
  const { org, may } = useOrg();
  const members = useQuery(api.members.list.queryOptions({ input: { org, limit: 1000 }, enabled: may("configure") }));
  return members.data?.items.filter(({ role }) => role !== "reader" && role !== "auditor");
}

function ApprovalRulesForm({ connection, close }: { connection: Connection; close: () => void }) {
  const { org } = useOrg();
  const { name, kind } = connection;
  const deciders = useDeciders() ?? [];
  const [alwaysAsk, setAlwaysAsk] = useState(connection.alwaysAsk.filter((each) => each !== "read"));
  const [approvers, setApprovers] = useState(connection.approvers ?? []);
  const [provider, setProvider] = useState(connection.provider ?? "");
  const edit = useEdit(pick(connection, ["alwaysAsk", "approvers", "provider"]));
  const builtIns = builtInKinds.map((key) => [key, kinds[key].label]);
  const changes = edit.changes({
    alwaysAsk,
    approvers: approvers.length > 0 ? approvers : null,
    provider: provider || null,
  });
  return (
    <AskForm submit="Save" close={close} run={() => client.connections.update({ org, connection: name, ...changes })}>
      <Checks
        label="These classes always need a person's approval, whatever the policy"
        options={WRITE_CLASSES}
        value={alwaysAsk}
        onChange={setAlwaysAsk}
      />
      <Checks
        label="Only these people decide"
        hint="If you choose nobody, any Approver, Writer or Admin can decide."
        options={deciders.map((member) => [member.userId, `${member.name} (${member.email})`])}
        value={approvers}
        onChange={setApprovers}
      />
      {kinds[kind].canLeadToProvider && (
        <SelectField<string>
          label="It leads to"
          hint="If you choose a provider, this connection refuses the writes that the provider's built-in integration covers. An address on the provider's own host always has that effect."
          options={{ [provider]: provider, "": "No provider with a built-in", ...Object.fromEntries(builtIns) }}
          value={provider}
          onChange={setProvider}
        />
      )}
      {edit.notice}
    </AskForm>
  );
}

function whoApproves({ confirmation, policyFor, accessLevel }: Connection, writeClass: string): string {
  if (accessLevel === "read") return "Refused, because this connection allows only reads";
  if (confirmation[writeClass] === "mixed")
    return `Waits for a person, except that the policy approves it for ${policyFor?.join(", ")}`;
  return confirmation[writeClass] === "policy" ? "Approved by the policy" : "Waits for a person";
}

export function ApprovalRules({ connection }: { connection: Connection }) {
  const { may } = useOrg();
  const { approvers, tiedTo } = connection;
  const named = useDeciders()?.filter(({ userId }) => approvers?.includes(userId));
  const names = named
    ? named.map(({ name }) => name).join(", ") || "Nobody: no named approver can decide any more"
    : counted(approvers?.length ?? 0, "named approver");
  const edit = (
    <DialogButton label="Approval rules">
      {(close) => <ApprovalRulesForm connection={connection} close={close} />}
    </DialogButton>
  );
  return (
    <Section title="Writes" actions={may("configure") && edit}>
      <Facts>
        {WRITE_CLASSES.map(([key, label]) => (
          <Fact key={key} name={label}>
            {whoApproves(connection, key)}
          </Fact>
        ))}
        <Fact name="Decided by">{approvers ? names : "Any Approver, Writer or Admin"}</Fact>
        {tiedTo && (
          <Fact name="Leads to">
            {kinds[tiedTo].label}, so this connection refuses the writes that the built-in integration covers
          </Fact>
        )}
      </Facts>
    </Section>
  );
}
