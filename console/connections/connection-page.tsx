import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { api, type Connection } from "../api.ts";
import { Workspace } from "../builder/workspace.tsx";
import { kinds } from "../kinds/kinds.ts";
import type { KindScreens } from "../kinds/screens.ts";
import { OperationsTab } from "../operations/operations-tab.tsx";
import { PreviewTab } from "../operations/preview-tab.tsx";
import { useOrg } from "../shell/org.ts";
import { KeptTab } from "../ui/kept-tab.tsx";
import { Page, useTabs } from "../ui/layout.tsx";
import { LoadedPage } from "../ui/loaded.tsx";
import { ConnectionStatus } from "./connection-status.tsx";
import { OverviewTab } from "./overview-tab.tsx";

function Tabs({ connection }: { connection: Connection }) {
  const { may } = useOrg();
  const screens: NonNullable<KindScreens["tabs"]> = {
    overview: { label: "Overview", needs: "inspect", Tab: OverviewTab },
    operations: { label: "Operations", needs: "inspect", Tab: OperationsTab },
    preview: { label: "Data preview", needs: "configure", Tab: PreviewTab },
    ...kinds[connection.kind].tabs,
  };
  const [tab = "", bar] = useTabs(
    Object.fromEntries(Object.entries(screens).map(([key, { label, needs }]) => [key, may(needs) && label])),
  );
  return (
    <>
      {bar}
      {Object.entries(screens).map(([key, { Tab }]) => (
        <KeptTab key={key} shown={key === (tab || "overview")}>
          <Tab connection={connection} />
        </KeptTab>
      ))}
    </>
  );
}

export function ConnectionPage() {
  const { org, connection: name } = useParams({ from: "/orgs/$org/connections/$connection" });
  return (
    <Workspace connection={name}>
      <LoadedPage query={useQuery(api.connections.get.queryOptions({ input: { org, connection: name } }))}>
        {(connection) => (
          <Page
            key={name}
            title={name}
            heading={
              <span className="flex items-center gap-2">
                <code>{name}</code> {connection.status !== "ok" && <ConnectionStatus connection={connection} />}
              </span>
            }
            parent={
              <Link to="/orgs/$org/connections" params={{ org }}>
                ← Connections
              </Link>
            }
          >
            <Tabs connection={connection} />
          </Page>
        )}
      </LoadedPage>
    </Workspace>
  );
}
