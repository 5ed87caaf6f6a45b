import { useMutation, useQuery } from "@tanstack/react-query";
import { type Agent, api } from "../api.ts";
import { InputForm } from "../forms/input-form.tsx";
import { asObject } from "../json.ts";
import { WithModel } from "../models/with-model.tsx";
import { RunLink } from "../runs/run-link.tsx";
import { RunSections } from "../runs/run-page.tsx";
import { useOrg } from "../shell/org.ts";
import { Form, TextArea } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { Empty, Loaded } from "../ui/loaded.tsx";
import { useKeptUrlState } from "../ui/url-state.ts";

const POLL_MS = 1000;

function WatchedRun({ runId }: { runId: string }) {
  const { org } = useOrg();
  const query = useQuery({
    ...api.runs.get.queryOptions({ input: { org, runId } }),
    refetchInterval: ({ state }) => ["running", "waiting"].includes(state.data?.status ?? "") && POLL_MS,
  });
  return (
    <Loaded query={query}>
      {(run) => <RunSections run={run} link={<RunLink runId={runId}>Open the run</RunLink>} />}
    </Loaded>
  );
}

function Start({ live: { name, script }, onStart }: { live: Agent; onStart: (runId: string) => void }) {
  const { org } = useOrg();
  const start = useMutation(api.runs.start.mutationOptions({ onSuccess: ({ runId }) => onStart(runId) }));
  const run = (input: unknown) => start.mutate({ org, agent: name, input: asObject(input), wait: false });
  const newest = useQuery(
    api.scripts.get.queryOptions({ input: { org, name: script ?? "" }, enabled: script !== null }),
  );
  const version = newest.data?.liveVersion ?? newest.data?.version;
  const live = useQuery(
    api.scripts.get.queryOptions({ input: { org, name: script ?? "", version }, enabled: version !== undefined }),
  );
  if (script !== null)
    return (
      <Loaded query={live}>
        {({ inputSchema }) => <InputForm schema={inputSchema} submit="Run" state={start} onSubmit={run} />}
      </Loaded>
    );
  return (
    <Form
      submit="Run"
      state={start}
      onSubmit={(field) => run(field("message").trim() ? { message: field("message") } : {})}
    >
      <TextArea
        label="Task"
        name="message"
        className="min-h-16"
        hint="If you leave this empty, the agent follows its instructions."
      />
    </Form>
  );
}

export function PlaygroundTab({ agent: { name, liveVersion } }: { agent: Agent }) {
  const { org } = useOrg();
  const [runId, setRunId] = useKeptUrlState("run");
  const live = useQuery(api.agents.get.queryOptions({ input: { org, name, version: liveVersion ?? undefined } }));
  if (liveVersion === null) return <Empty title="No version is live yet">The playground runs the live version.</Empty>;
  return (
    <>
      <Section
        title={`Run version ${liveVersion} here`}
        about="This is a real run: it reads from the Live environment, and its writes need approval like any others."
      >
        <WithModel
          what="Running an agent here"
          otherwise="Or run it in any MCP client, with a token from the Connect tab."
        >
          <Loaded query={live}>{(agent) => <Start live={agent} onStart={setRunId} />}</Loaded>
        </WithModel>
      </Section>
      {runId && <WatchedRun key={runId} runId={runId} />}
    </>
  );
}
