import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, type Connection, client } from "../../api.ts";
import { useForgetResults } from "../../connections/forget-results.ts";
import { rethrowWithTitles, SettingsFields, useSettingsSchema } from "../../integrations/settings.tsx";
import { useOrg } from "../../shell/org.ts";
import { ClassBadge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Checks } from "../../ui/checks.tsx";
import { AskForm, DialogButton } from "../../ui/dialog.tsx";
import { pick, useEdit } from "../../ui/edit.tsx";
import { Form } from "../../ui/fields.tsx";
import { Section } from "../../ui/layout.tsx";
import { Notice, Problem } from "../../ui/notice.tsx";
import { Exact } from "../../ui/values.tsx";
import { counted } from "../../ui/words.ts";

function SettingsForm({ connection, close }: { connection: Connection; close: () => void }) {
  const { org } = useOrg();
  const [settings, setSettings] = useState(connection.settings);
  const edit = useEdit(pick(connection, ["settings"]));
  const schema = useSettingsSchema(connection.kind);
  const save = () =>
    client.connections
      .update({ org, connection: connection.name, ...edit.changes({ settings }) })
      .catch(rethrowWithTitles(schema));
  return (
    <AskForm submit="Save" close={close} run={save}>
      <SettingsFields kind={connection.kind} value={settings} onChange={setSettings} />
      <p className="text-muted">Saving cancels this connection's waiting writes.</p>
      {edit.notice}
    </AskForm>
  );
}

function Account({ connection }: { connection: Connection }) {
  const { org } = useOrg();
  const check = useMutation(api.connections.discover.mutationOptions());
  useForgetResults(connection, check.reset);
  const settingsSchema = useSettingsSchema(connection.kind);
  const account = connection.discovery?.account;
  const actions = (
    <>
      {Object.keys(settingsSchema?.properties ?? {}).length > 0 && (
        <DialogButton label="Settings">
          {(close) => <SettingsForm connection={connection} close={close} />}
        </DialogButton>
      )}
      <Button busy={check.isPending} onClick={() => check.mutate({ org, connection: connection.name })}>
        Check the account
      </Button>
    </>
  );
  return (
    <Section title="Account" actions={actions}>
      <Problem error={check.error} />
      {account ? (
        <Notice tone={check.error ? "plain" : "good"}>
          {check.error ? "Reached earlier" : "Reached"}: <Exact text={account} />
        </Notice>
      ) : (
        <Notice tone="warn">No account has been reached with this address and credential yet.</Notice>
      )}
    </Section>
  );
}

/**
 * Shows a built-in's account, and a form for turning on methods. The account call proves the whole connection, so
 * methods need no proof of their own.
 */
export function Methods({ connection }: { connection: Connection }) {
  const { org } = useOrg();
  const named = { org, connection: connection.name };
  const all = useQuery(api.operations.list.queryOptions({ input: { ...named, limit: 1000 } })).data?.items ?? [];
  const off = all.filter(({ state }) => state === "candidate" || state === "revoked");
  const [chosen, choose] = useState<string[]>([]);
  const turnOn = useMutation(api.operations.turnOn.mutationOptions({ onSuccess: () => choose([]) }));
  const reads = off.filter((method) => method.class === "read").map(({ name }) => name);
  const options = off.map((method): [string, ReactNode] => [
    method.name,
    <>
      <code>{method.name}</code> <ClassBadge of={method} />
      <span className="block text-xs text-muted">{method.summary}</span>
    </>,
  ]);
  return (
    <>
      <Account connection={connection} />
      {off.length > 0 && (
        <Section
          title="Methods"
          about={`${connection.enabledCount} of ${all.length} are on. Turn on the methods that your agents need.`}
        >
          <Form
            submit={`Turn on ${counted(chosen.length, "method")}`}
            disabled={chosen.length === 0}
            state={turnOn}
            onSubmit={() => turnOn.mutate({ ...named, operations: chosen })}
            beside={
              reads.length > 0 && (
                <Button onClick={() => choose([...new Set([...chosen, ...reads])])}>Choose all reads</Button>
              )
            }
          >
            <Checks label="Off" options={options} value={chosen} onChange={choose} />
          </Form>
        </Section>
      )}
    </>
  );
}
