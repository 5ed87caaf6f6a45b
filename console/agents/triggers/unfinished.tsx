// The dialogs for deliveries and items whose jobs are not done: run one again, run them all again, or dismiss them.
import { client, type Firing, type LiveTrigger } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { AskForm, Dialog } from "../../ui/dialog.tsx";
import { Notice } from "../../ui/notice.tsx";
import { counted } from "../../ui/words.ts";
import { Hint } from "./hint.tsx";

export type Question =
  { verb: "runAgain"; firing: Firing } | { verb: "runAllAgain" } | { verb: "dismiss"; firings: Firing[] };

interface DialogProps {
  live: LiveTrigger;
  close(): void;
  onResult(words: string): void;
}

function EarlierWrites({ writes, earlierWrites }: Firing) {
  const total = writes.reduce((sum, { count }) => sum + count, earlierWrites);
  if (total === 0) return null;
  return (
    <Notice tone="warn">
      This job has made {counted(total, "write")} already, and the new run may ask for the same a second time.{" "}
      {writes.some(({ status }) => status === "pending") &&
        "If what waits completes the job, approve it and dismiss this firing instead. Otherwise refuse it first."}
    </Notice>
  );
}

function RunAgainDialog({ live, close, onResult, firing }: DialogProps & { firing: Firing | undefined }) {
  const { org } = useOrg();
  const { agent, name, kind, paused, cannotFire } = live;
  const noun = kind === "poll" ? "item" : "delivery";
  async function run() {
    const { queued } = await client.triggers.runAgain({ org, name: agent, trigger: name, firingId: firing?.id });
    onResult(
      queued > 0 ? `Queued ${counted(queued, "run")}.` : "Nothing was queued, since that had been done already.",
    );
  }
  return (
    <Dialog title={firing ? `Run this ${noun} again?` : "Run the failed runs again?"} onClose={close}>
      <AskForm submit={firing ? "Run it again" : "Run them again"} run={run} close={close}>
        <Hint of={firing?.hint} />
        {firing ? (
          <EarlierWrites {...firing} />
        ) : (
          <p>
            This covers the runs that failed before they made any write. Look at the others one by one: their writes may
            be all that is needed.
          </p>
        )}
        <p>
          The live version runs from its start, with the same input. A person must approve each write, whatever the
          policy says.
        </p>
        {paused && <Notice>The trigger is paused, so nothing starts until it is unpaused.</Notice>}
        {cannotFire && <Notice tone="warn">Nothing starts yet. {cannotFire}</Notice>}
      </AskForm>
    </Dialog>
  );
}

function DismissDialog({ live, close, onResult, firings }: DialogProps & { firings: Firing[] }) {
  const { org } = useOrg();
  const queued = firings.filter(({ outcome }) => outcome === "queued").length;
  async function run() {
    const firingIds = firings.map(({ id }) => id);
    const { dismissed } = await client.triggers.dismiss({ org, name: live.agent, trigger: live.name, firingIds });
    const late = dismissed < firings.length ? ` ${firings.length - dismissed} had started or been dealt with.` : "";
    onResult(`Dismissed ${counted(dismissed, "firing")}.${late}`);
  }
  return (
    <Dialog title={`Dismiss ${counted(firings.length, "firing")}?`} onClose={close}>
      <AskForm submit="Dismiss" look={queued > 0 ? "danger" : "primary"} run={run} close={close}>
        {firings.length === 1 && <Hint of={firings[0]?.hint} />}
        {queued < firings.length && (
          <p>
            What failed no longer counts as unfinished. Its writes stay as they are, and a failed run can still be run
            again.
          </p>
        )}
        {queued > 0 && (
          <Notice tone="warn">{counted(queued, "queued firing")} will never start. That cannot be undone.</Notice>
        )}
      </AskForm>
    </Dialog>
  );
}

export const QuestionDialog = ({ question, ...props }: DialogProps & { question: Question }) =>
  question.verb === "dismiss" ? (
    <DismissDialog {...props} firings={question.firings} />
  ) : (
    <RunAgainDialog {...props} firing={question.verb === "runAgain" ? question.firing : undefined} />
  );
