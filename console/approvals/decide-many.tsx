import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { client, type Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Check } from "../ui/checks.tsx";
import { AskForm, Dialog } from "../ui/dialog.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Exact } from "../ui/values.tsx";
import { counted } from "../ui/words.ts";
import { ReasonField } from "./decision.tsx";
import { ExactRequest } from "./exact-request.tsx";
import { Flags } from "./flags.tsx";
import { previewValues, Sentence, WriteValues } from "./wording.tsx";
import { WriteLink } from "./write-link.tsx";

/** The most writes in one decision: about as many as a person can read, and as many ids as fit in a URL. */
export const MAX_SELECTED = 200;

interface Result {
  /** The write as the dialog showed it. */
  shown: Write;
  /** The write after the decision. */
  write: Write | undefined;
  /** Why no decision was made. */
  leftOut: string | undefined;
}

const bringIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

const STOP_RETRY_MS = 500;
const PREVIEW_LENGTH = 60;
const REPEAT_ADVICE =
  "This money write is identical to another write. If you mean to send both, open this write and approve it on its own page.";
const ORDER_ADVICE = "It may depend on an earlier write from the same run, which is not confirmed as sent.";

function Results({ results }: { results: Result[] }) {
  const succeeded = results.filter(
    ({ write }) => (write?.status === "sent" && write.rowCount !== 0) || write?.status === "refused",
  );
  const others = results.filter((result) => !succeeded.includes(result));
  return (
    <div ref={bringIntoView}>
      <Notice tone={others.length > 0 ? "warn" : "good"}>
        {succeeded.length > 0 && `${counted(succeeded.length, "write")} ${succeeded[0]?.write?.status}.`}
        {succeeded.length > 0 && others.length > 0 && " The rest:"}
        <ul>
          {others.map(({ shown, write, leftOut }) => (
            <li key={shown.writeId}>
              <WriteLink writeId={shown.writeId} className="underline">
                <code>{shown.operation}</code>
              </WriteLink>{" "}
              (<Exact text={previewValues(shown, PREVIEW_LENGTH)} />
              ): {leftOut ? `left out. ${leftOut}` : `${write?.status}. ${write?.reason ?? write?.message}`}
            </li>
          ))}
        </ul>
      </Notice>
    </div>
  );
}

/**
 * The button that stops a batch while it is being sent. It repeats the stop request until the approval has finished,
 * because the first stop request may reach the server before the approval does.
 */
function StopSending({ writes }: { writes: Write[] }) {
  const { org } = useOrg();
  const [isStopping, setStopping] = useState(false);
  const writeIds = writes.map(({ writeId }) => writeId);
  const { error } = useQuery({
    queryKey: ["stop-sending", writeIds],
    queryFn: () => client.writes.stop({ org, writeIds }),
    enabled: isStopping,
    gcTime: 0,
    refetchInterval: STOP_RETRY_MS,
    refetchIntervalInBackground: true,
  });
  return (
    <>
      <Button busy={isStopping} onClick={() => setStopping(true)}>
        Stop sending
      </Button>
      <div ref={bringIntoView} className="w-full">
        <Problem error={error} />
        {!error && (
          <p role="status" className="text-muted">
            {isStopping
              ? "A write that is already on its way cannot be stopped. The others will wait for approval again."
              : "Sending…"}
          </p>
        )}
      </div>
    </>
  );
}

/** Whether this is a money write that duplicates a write that was already sent, or an earlier write of this batch. */
const isRepeat = ({ money, needsRepeat, identicalTo }: Write, included: Set<string>) =>
  needsRepeat || (money && identicalTo?.some(({ writeId }) => included.has(writeId)));

/**
 * Returns the reason for each write that will be left out of the approval, by write id. `writes` must be in call order.
 */
function findLeftOut(writes: Write[], withoutEarlier: boolean): Map<string, string> {
  const [included, leftOut] = [new Set<string>(), new Map<string, string>()];
  for (const write of writes) {
    const earlier = write.earlierNotSent?.writeId;
    const lacksEarlier = earlier !== undefined && !included.has(earlier) && (!withoutEarlier || leftOut.has(earlier));
    if (isRepeat(write, included)) leftOut.set(write.writeId, REPEAT_ADVICE);
    else if (lacksEarlier) leftOut.set(write.writeId, ORDER_ADVICE);
    else included.add(write.writeId);
  }
  return leftOut;
}

interface Batch {
  verdict: "approved" | "refused";
  writes: Write[];
}

function DecideDialog({
  verdict,
  writes,
  close,
  onResults,
}: Batch & { close: () => void; onResults: (results: Result[]) => void }) {
  const { org } = useOrg();
  const [withoutEarlier, setWithoutEarlier] = useState(false);
  const approves = verdict === "approved";
  const leftOut = findLeftOut(approves ? writes : [], withoutEarlier);
  const included = writes.filter(({ writeId }) => !leftOut.has(writeId));
  const verb = approves ? "Approve and send" : "Refuse";
  const submit = included.length > 0 ? `${verb} ${counted(included.length, "write")}` : verb;
  const hasChoice = approves && findLeftOut(writes, false).size > findLeftOut(writes, true).size;

  async function decide(reason: string) {
    const seen = included.map(({ writeId, digest }) => ({ writeId, digest }));
    const { results } = await client.writes.decideMany({ org, verdict, writes: seen, reason });
    const decided = new Map(results.map((result) => [result.writeId, result]));
    onResults(
      writes.map((shown) => {
        const { write, error } = decided.get(shown.writeId) ?? {};
        const refusal = error?.code === "repeat_required" ? REPEAT_ADVICE : error?.message;
        return { shown, write, leftOut: leftOut.get(shown.writeId) ?? refusal };
      }),
    );
  }

  return (
    <Dialog title={included.length > 0 ? `${submit}?` : "Every selected write is left out"} onClose={close}>
      <AskForm
        submit={submit}
        look={approves ? "primary" : "danger"}
        close={close}
        whileWorking={approves && <StopSending writes={included} />}
        disabled={included.length === 0 || (approves && included.some(({ abridged }) => abridged))}
        run={(field) => decide(field("reason"))}
      >
        {writes.map((write) => (
          <section key={write.writeId} className="card space-y-3 p-3">
            <h3 className="flex flex-wrap items-baseline gap-2 font-medium">
              <Sentence write={write} /> <Flags write={write} />
            </h3>
            {approves && write.abridged && (
              <Notice tone="warn">This write is too long to show here. Open it and approve it on its own page.</Notice>
            )}
            {leftOut.has(write.writeId) && (
              <Notice tone="warn">This write will be left out. {leftOut.get(write.writeId)}</Notice>
            )}
            <WriteValues write={write} />
            <ExactRequest write={write} />
          </section>
        ))}
        {hasChoice && (
          <Check checked={withoutEarlier} onChange={setWithoutEarlier}>
            Send them without the earlier writes of their runs.
          </Check>
        )}
        {!approves && <ReasonField />}
      </AskForm>
    </Dialog>
  );
}

/** Shows the Approve and Refuse buttons for the selected writes, their dialog, and the results. */
export function DecideMany({
  selected,
  onDecided,
  children,
}: {
  selected: Write[];
  onDecided?: () => void;
  children: ReactNode;
}) {
  // The dialog keeps the writes as they were when it opened, so the digests that it sends match what it showed.
  const [batch, setBatch] = useState<Batch>();
  const [results, setResults] = useState<Result[]>();
  function ask(verdict: Batch["verdict"]) {
    setResults(undefined);
    setBatch({ verdict, writes: selected.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt)) });
  }
  function showResults(decided: Result[]) {
    setResults(decided);
    onDecided?.();
  }

  return (
    <>
      {results && <Results results={results} />}
      <div className="flex flex-wrap items-center gap-2 empty:hidden">
        {children}
        {selected.length > 0 && (
          <Button look="primary" onClick={() => ask("approved")}>
            Approve…
          </Button>
        )}
        {selected.length > 0 && <Button onClick={() => ask("refused")}>Refuse…</Button>}
      </div>
      {batch && <DecideDialog {...batch} close={() => setBatch(undefined)} onResults={showResults} />}
    </>
  );
}
