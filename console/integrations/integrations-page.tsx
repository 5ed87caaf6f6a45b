import { useQuery } from "@tanstack/react-query";
import { api, type Connection } from "../api.ts";
import { ConnectionLink } from "../connections/connection-link.tsx";
import { ConnectionStatus } from "../connections/connection-status.tsx";
import { useOrg } from "../shell/org.ts";
import { DialogButton } from "../ui/dialog.tsx";
import { Page, Section } from "../ui/layout.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Disclosure, Exact, Fact, Facts } from "../ui/values.tsx";
import { ConnectForm } from "./connect-form.tsx";
import { type Integration, useIntegrations } from "./settings.tsx";

function Reached({ connection }: { connection: Connection }) {
  const account = connection.discovery?.account;
  if (!account) return <ConnectionStatus connection={connection} />;
  return (
    <>
      <Exact text={account} /> <ConnectionStatus connection={connection} />
      <p className="text-xs text-muted">
        {connection.enabledCount} of {connection.operationCount} methods are on
      </p>
    </>
  );
}

function Card({ integration, connections }: { integration: Integration; connections: Connection[] }) {
  const { may } = useOrg();
  const { kind, title, summary, leftToPerson } = integration;
  const own = connections.filter((connection) => connection.kind === kind);
  const tied = connections.filter(({ tiedTo }) => tiedTo === kind);
  const connect = (
    <DialogButton label={own.length > 0 ? "Connect another" : "Connect"} title={`Connect ${title}`}>
      {(close) => <ConnectForm integration={integration} close={close} />}
    </DialogButton>
  );
  return (
    <Section title={title} about={summary} actions={may("configure") && connect}>
      {own.length === 0 && <p className="text-muted">Not connected.</p>}
      {own.length + tied.length > 0 && (
        <Facts>
          {own.map((connection) => (
            <Fact key={connection.name} name={<ConnectionLink name={connection.name} />}>
              <Reached connection={connection} />
            </Fact>
          ))}
          {tied.map((connection) => (
            <Fact key={connection.name} name={<ConnectionLink name={connection.name} />}>
              A custom connection. It refuses the writes that the built-in integration covers.
            </Fact>
          ))}
        </Facts>
      )}
      {leftToPerson.length > 0 && (
        <Disclosure title="Left to a person">
          <p className="text-muted">Countersign never sends these requests. An agent that tries one is told:</p>
          <ul className="list-disc space-y-1 pl-5">
            {leftToPerson.map((step) => (
              <li key={step}>{step}</li>
            ))}
          </ul>
        </Disclosure>
      )}
    </Section>
  );
}

export function IntegrationsPage() {
  const { org } = useOrg();
  const integrations = useIntegrations();
  const connections = useQuery(api.connections.list.queryOptions({ input: { org, limit: 1000 } }));
  return (
    <Page
      title="Integrations"
      about="Ready-made connections to common services. Each one checks requests for mistakes that the service itself would accept."
    >
      <Loaded query={connections}>
        {({ items: connected }) => (
          <Loaded query={integrations}>
            {({ items }) => (
              <div className="grid items-start gap-4 xl:grid-cols-2">
                {items.map((integration) => (
                  <Card key={integration.kind} integration={integration} connections={connected} />
                ))}
              </div>
            )}
          </Loaded>
        )}
      </Loaded>
    </Page>
  );
}
