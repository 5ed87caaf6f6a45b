import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Agent, api, LIVE } from "../api.ts";
import { InputForm } from "../forms/input-form.tsx";
import { asObject } from "../json.ts";
import { WithModel } from "../models/with-model.tsx";
import { RunLink } from "../runs/run-link.tsx";
import { RunSections } from "../runs/run-page.tsx";
import { useOrg } from "../shell/org.ts";
import { Form } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { Empty, Loaded } from "../ui/loaded.tsx";
import { useKeptUrlState } from "../ui/url-state.ts";
import { hasModelStage, readInput, TaskField, useLiveScript } from "./run-input.tsx";

const POLL_MS: Partial<Record<string, number>> = { running: 1000, waiting: LIVE.refetchInterval };

function WatchedRun({ runId }: { runId: string }) {
  const { org } = useOrg();
  const query = useQuery({
    ...api.runs.get.queryOptions({ input: { org, runId } }),
    refetchInterval: ({ state }) => POLL_MS[state.data?.status ?? ""] ?? false,
  });
  return (
    <Loaded query={query}>
      {(run) => <RunSections run={run} link={<RunLink runId={runId}>Open the run</RunLink>} />}
    </Loaded>
  );
}

const NeedsModel = ({ children }: { children: ReactNode }) => (
  <WithModel what="Running this agent here" otherwise="Or run it in any MCP client, with a token from the Connect tab.">
    {children}
  </WithModel>
);

function Start({ live: { name, script }, onStart }: { live: Agent; onStart: (runId: string) => void }) {
  const { org } = useOrg();
  const start = useMutation(api.runs.start.mutationOptions({ onSuccess: ({ runId }) => onStart(runId) }));
  const run = (input: unknown) => start.mutate({ org, agent: name, input: asObject(input), wait: false });
  const liveScript = useLiveScript(script);
  if (script !== null)
    return (
      <Loaded query={liveScript}>
        {(found) => {
          const form = <InputForm schema={found.inputSchema} submit="Run" state={start} onSubmit={run} />;
          return hasModelStage(found) ? <NeedsModel>{form}</NeedsModel> : form;
        }}
      </Loaded>
    );
  return (
    <NeedsModel>
      <Form submit="Run" state={start} onSubmit={(field) => run(readInput(field))}>
        <TaskField />
      </Form>
    </NeedsModel>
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
        <Loaded query={live}>{(agent) => <Start live={agent} onStart={setRunId} />}</Loaded>
      </Section>
      {runId && <WatchedRun key={runId} runId={runId} />}
    </>
  );
}
