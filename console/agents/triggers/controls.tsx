// Run now, Pause and Unpause. They act on the live trigger at once, and make no draft.
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Agent, api, client, type LiveTrigger, type Outputs } from "../../api.ts";
import type { JsonObject } from "../../json.ts";
import { RunLink } from "../../runs/run-link.tsx";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { Ask } from "../../ui/dialog.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { Problem } from "../../ui/notice.tsx";
import { counted } from "../../ui/words.ts";
import { readInput, ScriptInputFields } from "../run-input.tsx";

type Ran = Outputs["triggers"]["run"];

const WHAT_RUNS: Record<LiveTrigger["kind"], string> = {
  schedule: "This starts a run with the schedule's input, and leaves its next time as it is.",
  webhook: "This starts a run with the input below, as if it had been delivered and matched any filter.",
  poll: "This looks now, and starts a run for each new item.",
};

function DeliveryFields({ agent: { name, liveVersion } }: { agent: Agent }) {
  const { org } = useOrg();
  return (
    <Loaded query={useQuery(api.agents.get.queryOptions({ input: { org, name, version: liveVersion ?? undefined } }))}>
      {({ script }) => <ScriptInputFields label="Input" script={script} />}
    </Loaded>
  );
}

const Result = ({ runId, newItems = 0 }: Ran) =>
  runId ? (
    <>
      <RunLink runId={runId}>A run</RunLink> has started.
    </>
  ) : (
    `It found ${newItems === 0 ? "nothing new" : counted(newItems, "new item")}.`
  );

export function Controls({ agent, live: { name, kind, paused } }: { agent: Agent; live: LiveTrigger }) {
  const { org } = useOrg();
  const target = { org, name: agent.name, trigger: name };
  const [ran, setRan] = useState<Ran>();
  const toggle = useMutation({ mutationFn: (verb: "pause" | "unpause") => client.triggers[verb](target) });
  async function run(input: JsonObject | undefined) {
    setRan(undefined);
    setRan(await client.triggers.run({ ...target, input }));
  }
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <Ask
          label="Run now"
          title={`Run ${name} now?`}
          submit="Run it"
          run={async (field) => run(kind === "webhook" ? readInput(field) : undefined)}
        >
          <p>{WHAT_RUNS[kind]} It is a real run of the live version, and its writes need approval like any others.</p>
          {kind === "webhook" && <DeliveryFields agent={agent} />}
        </Ask>
        <Button busy={toggle.isPending} onClick={() => toggle.mutate(paused ? "unpause" : "pause")}>
          {paused ? "Unpause" : "Pause"}
        </Button>
        <span role="status">{ran && <Result {...ran} />}</span>
      </div>
      <Problem error={toggle.error} />
    </>
  );
}
