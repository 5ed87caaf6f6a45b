import { AREAS } from "../resources/areas.tsx";
import { NewResource } from "../resources/new-resource.tsx";
import { ResourceList } from "../resources/resource-list.tsx";
import { useOrg } from "../shell/org.ts";
import { Page, useTabs } from "../ui/layout.tsx";
import { AgentsMdTab } from "./agents-md-tab.tsx";

export function AgentsPage() {
  const { may } = useOrg();
  const [tab = "agents", tabs] = useTabs({
    agents: AREAS.agents,
    functions: may("inspect") && AREAS.functions,
    scripts: may("inspect") && AREAS.scripts,
    "agents-md": "AGENTS.md",
  });
  return (
    <Page
      title="Agents"
      about="An agent can use only the operations, functions and script that you give it. It works in any MCP client."
      actions={may("configure") && tab !== "agents-md" && <NewResource area={tab} />}
    >
      {tabs}
      {tab === "agents-md" ? <AgentsMdTab /> : <ResourceList area={tab} />}
    </Page>
  );
}
