import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { type Agent, api } from "../api.ts";
import { MEMBERS_ABOUT } from "../resources/resource-list.tsx";
import { ResourcePage } from "../resources/resource-page.tsx";
import { TestResults } from "../resources/tests/results.tsx";
import { RunTests, TESTS_ABOUT, useTests } from "../resources/tests/run-tests.tsx";
import { useOrg } from "../shell/org.ts";
import { DialogButton } from "../ui/dialog.tsx";
import { LoadedPage } from "../ui/loaded.tsx";
import { ConnectTab } from "./connect-tab.tsx";
import { InstructionsTab } from "./instructions-tab.tsx";
import { PlaygroundTab } from "./playground-tab.tsx";
import { ResourcesTab } from "./resources-tab.tsx";
import { TriggersTab } from "./triggers/triggers-tab.tsx";

function AgentTests({ agent: { name, version } }: { agent: Agent }) {
  const tests = useTests("agents", name, () => version);
  return (
    <>
      <p className="text-muted">
        This runs the tests of the agent's script and functions, and tries each of its operations with the input that
        proved it. {TESTS_ABOUT}
      </p>
      <RunTests tests={tests} label="Run the tests" />
      <TestResults tests={tests} />
    </>
  );
}

export function AgentPage() {
  const { org, agent: name } = useParams({ from: "/orgs/$org/agents/$agent" });
  const editable = useOrg().may("configure");
  const builtIn = name === "members";
  return (
    <LoadedPage query={useQuery(api.agents.get.queryOptions({ input: { org, name } }))}>
      {(agent) => (
        <ResourcePage
          key={name}
          area="agents"
          resource={agent}
          about={builtIn ? MEMBERS_ABOUT : ""}
          actions={
            editable && (
              <DialogButton label="Test" title={`Test version ${agent.version}`}>
                {() => <AgentTests agent={agent} />}
              </DialogButton>
            )
          }
          tabs={{
            resources: "Resources",
            instructions: "Instructions",
            triggers: !builtIn && "Triggers",
            playground: editable && "Playground",
            connect: editable && !builtIn && "Connect",
          }}
        >
          {(tab) => (
            <>
              {tab === "resources" && <ResourcesTab agent={agent} />}
              {tab === "instructions" && <InstructionsTab agent={agent} />}
              {tab === "triggers" && <TriggersTab agent={agent} />}
              {tab === "playground" && <PlaygroundTab agent={agent} />}
              {tab === "connect" && <ConnectTab agent={name} />}
            </>
          )}
        </ResourcePage>
      )}
    </LoadedPage>
  );
}
