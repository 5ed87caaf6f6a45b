import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { api, pages } from "../api.ts";
import { Workspace } from "../builder/workspace.tsx";
import { kinds } from "../kinds/kinds.ts";
import { KindShortcuts } from "../kinds/shortcuts.tsx";
import { useOrg } from "../shell/org.ts";
import { Page } from "../ui/layout.tsx";
import { Empty, List } from "../ui/loaded.tsx";
import { Table } from "../ui/table.tsx";
import { ConnectionLink } from "./connection-link.tsx";
import { ConnectionStatus } from "./connection-status.tsx";

export function ConnectionsPage() {
  const { org, may } = useOrg();
  const query = useInfiniteQuery(api.connections.list.infiniteOptions(pages({ org })));
  const add = (label: string) =>
    may("configure") && (
      <Link to="/orgs/$org/new-connection" params={{ org }} className="button button-primary">
        {label}
      </Link>
    );
  return (
    <Workspace>
      <Page
        title="Connections"
        about="The systems that agents can work with. Countersign holds the logins, and agents never see them."
        actions={
          may("configure") && (
            <>
              <KindShortcuts />
              {add("New")}
            </>
          )
        }
      >
        <List
          query={query}
          empty={
            <Empty title="Nothing is connected yet" action={add("Connect a system")}>
              Enter a system's address and credential, let Discover list its operations, and enable the few that an
              agent needs.
            </Empty>
          }
        >
          {(connections) => (
            <Table
              rows={connections}
              keyOf={({ name }) => name}
              columns={{
                name: ({ name }) => <ConnectionLink name={name} />,
                kind: ({ kind }) => kinds[kind].label,
                address: ({ address }) => address && <code>{address}</code>,
                operations: ({ enabledCount, operationCount }) => `${enabledCount} of ${operationCount} enabled`,
                status: (connection) => <ConnectionStatus connection={connection} />,
              }}
            />
          )}
        </List>
      </Page>
    </Workspace>
  );
}
