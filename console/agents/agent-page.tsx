import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { api } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Page, useTabs } from "../ui/layout.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Notice } from "../ui/notice.tsx";
import { MEMBERS_ABOUT } from "./agents-page.tsx";
import { ConnectTab } from "./connect-tab.tsx";
import { InstructionsTab } from "./instructions-tab.tsx";
import { MakeLive } from "./make-live.tsx";
import { ResourcesTab } from "./resources-tab.tsx";
import { VersionsTab } from "./versions-tab.tsx";

export function AgentPage() {
  const { org, agent: name } = useParams({ from: "/orgs/$org/agents/$agent" });
  const { may } = useOrg();
  const builtIn = name === "members";
  const [tab, tabs] = useTabs({
    resources: "Resources",
    instructions: "Instructions",
    connect: may("configure") && !builtIn && "Connect",
    versions: "Versions",
  });
  return (
    <Loaded query={useQuery(api.agents.get.queryOptions({ input: { org, agent: name } }))}>
      {(agent) => (
        <Page
          key={name}
          title={name}
          heading={<code>{name}</code>}
          about={`${builtIn ? MEMBERS_ABOUT : ""} ${agent.liveVersion ? `Version ${agent.liveVersion} is live.` : "No version is live, so it can call nothing."}`}
          parent={
            <Link to="/orgs/$org/agents" params={{ org }}>
              ← Agents
            </Link>
          }
        >
          {!agent.live && (
            <Notice
              tone="warn"
              action={
                may("configure") && <MakeLive agent={agent} version={agent} label="Apply & make live" look="primary" />
              }
            >
              You are looking at version {agent.version}, a draft. It has no effect until it is made live.
            </Notice>
          )}
          {tabs}
          {tab === "resources" && <ResourcesTab agent={agent} />}
          {tab === "instructions" && <InstructionsTab agent={agent} />}
          {tab === "connect" && <ConnectTab agent={name} />}
          {tab === "versions" && <VersionsTab agent={agent} />}
        </Page>
      )}
    </Loaded>
  );
}
