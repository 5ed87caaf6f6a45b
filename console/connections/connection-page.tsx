import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { api } from "../api.ts";
import { OperationsTab } from "../operations/operations-tab.tsx";
import { PreviewTab } from "../operations/preview-tab.tsx";
import { useOrg } from "../shell/org.ts";
import { Status } from "../ui/badge.tsx";
import { Page, useTabs } from "../ui/layout.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { OverviewTab } from "./overview-tab.tsx";

export function ConnectionPage() {
  const { org, connection: name } = useParams({ from: "/orgs/$org/connections/$connection" });
  const { may } = useOrg();
  const [tab, tabs] = useTabs({
    overview: "Overview",
    operations: "Operations",
    preview: may("configure") && "Data preview",
  });
  return (
    <Loaded query={useQuery(api.connections.get.queryOptions({ input: { org, connection: name } }))}>
      {(connection) => (
        <Page
          key={name}
          title={name}
          heading={
            <span className="flex items-center gap-2">
              <code>{name}</code> {connection.disabled && <Status of="disabled" />}
            </span>
          }
          parent={
            <Link to="/orgs/$org/connections" params={{ org }}>
              ← Connections
            </Link>
          }
        >
          {tabs}
          {tab === "overview" && <OverviewTab connection={connection} />}
          {tab === "operations" && <OperationsTab connection={connection} />}
          {tab === "preview" && <PreviewTab connection={connection} />}
        </Page>
      )}
    </Loaded>
  );
}
