// Runs deliveries or items again whose runs did not finish: one at a time, or all that failed before their first write.
import { client, type LiveTrigger } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { Ask } from "../../ui/dialog.tsx";
import { Notice } from "../../ui/notice.tsx";
import { counted } from "../../ui/words.ts";

function useRunAgain({ agent, name }: LiveTrigger) {
  const { org } = useOrg();
  return (firingId?: string) => client.triggers.runAgain({ org, name: agent, trigger: name, firingId });
}

function WhatHappens({ live: { paused, cannotFire } }: { live: LiveTrigger }) {
  return (
    <>
      <p>
        The live version runs from its start, with the same input. A person must approve each write, whatever the policy
        says.
      </p>
      {paused && <Notice>The trigger is paused, so nothing starts until it is unpaused.</Notice>}
      {cannotFire && <Notice tone="warn">Nothing starts until this is put right: {cannotFire}</Notice>}
    </>
  );
}

export function RunFiringAgain({ live, firing }: { live: LiveTrigger; firing: LiveTrigger["firings"][number] }) {
  const runAgain = useRunAgain(live);
  const writes = firing.writes.reduce((sum, { count }) => sum + count, 0);
  return (
    <Ask
      label="Run again"
      buttonLook="quiet"
      isOffered={firing.canRunAgain}
      title={`Run this ${live.kind === "poll" ? "item" : "delivery"} again?`}
      submit="Run it again"
      run={() => runAgain(firing.id)}
    >
      <WhatHappens live={live} />
      {writes > 0 && (
        <Notice tone="warn">
          The earlier run made {counted(writes, "write")}. Running it again withdraws nothing, and may ask for the same
          a second time.
        </Notice>
      )}
    </Ask>
  );
}

export function RunFailedAgain({ live }: { live: LiveTrigger }) {
  const runAgain = useRunAgain(live);
  const runs = counted(live.failedBeforeWriting, "failed run");
  return (
    <Ask
      label={`Run ${runs} again`}
      isOffered={live.failedBeforeWriting > 1}
      title={`Run ${runs} again?`}
      submit="Run them again"
      run={() => runAgain()}
    >
      <p>These runs failed before they made any write. A run that made one is left out: run it again from its row.</p>
      <WhatHappens live={live} />
    </Ask>
  );
}
