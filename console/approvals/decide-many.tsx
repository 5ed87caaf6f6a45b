import { type ReactNode, useState } from "react";
import { client, type Write } from "../api.ts";
import { asObject } from "../json.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Check } from "../ui/checks.tsx";
import { AskForm, Dialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { counted } from "../ui/words.ts";
import { FollowedBatch, useFollowedBatch } from "./batch-progress.tsx";
import { ReasonField } from "./decision.tsx";
import { ExactRequest } from "./exact-request.tsx";
import { hidesValues } from "./files.tsx";
import { Flags } from "./flags.tsx";
import { isRepeat } from "./plan-approval.ts";
import { type Result, Results } from "./results.tsx";
import { SelectionSummary } from "./selection-summary.tsx";
import { Sentence, WriteValues } from "./wording.tsx";
import { WriteLink } from "./write-link.tsx";

const LONG_ADVICE = "It is too long to show among others. Open it, and approve it on its own page.";
const REPEAT_ADVICE =
  "This money write is identical to another write. If you mean to send both, open this write and approve it on its own page.";
const ORDER_ADVICE = "It may depend on an earlier write from the same run, which is not confirmed as sent.";

/**
 * Returns the reason for each write that will be left out of the approval, by write id. `writes` must be in call order.
 */
function findLeftOut(writes: Write[], withoutEarlier: boolean, withoutLong: boolean): Map<string, string> {
  const [included, leftOut] = [new Set<string>(), new Map<string, string>()];
  for (const write of writes) {
    const earlier = write.earlierNotSent?.writeId;
    const lacksEarlier = earlier !== undefined && !included.has(earlier) && (!withoutEarlier || leftOut.has(earlier));
    if (isRepeat(write, included)) leftOut.set(write.writeId, REPEAT_ADVICE);
    else if (lacksEarlier) leftOut.set(write.writeId, ORDER_ADVICE);
    else if (hidesValues(write) && withoutLong) leftOut.set(write.writeId, LONG_ADVICE);
    else included.add(write.writeId);
  }
  return leftOut;
}

function describeRefusal({ code, message, data }: NonNullable<Write["error"]>): string {
  const { decidedBy, verdict } = asObject(data);
  if (code === "already_decided" && decidedBy) return `Already ${verdict} by ${decidedBy}.`;
  return code === "repeat_required" ? REPEAT_ADVICE : message;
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
}: Batch & { close: () => void; onResults: (results: Result[], batchId?: string) => void }) {
  const { org } = useOrg();
  const [withoutEarlier, setWithoutEarlier] = useState(false);
  const [withoutLong, setWithoutLong] = useState(false);
  const approves = verdict === "approved";
  const leftOut = findLeftOut(approves ? writes : [], withoutEarlier, withoutLong);
  const included = writes.filter(({ writeId }) => !leftOut.has(writeId));
  const verb = approves ? "Approve and send" : "Refuse";
  const submit = included.length > 0 ? `${verb} ${counted(included.length, "write")}` : verb;
  const hasChoice =
    approves && findLeftOut(writes, false, withoutLong).size > findLeftOut(writes, true, withoutLong).size;
  const long = approves ? included.filter(hidesValues) : [];
  const summary = (
    <>
      <SelectionSummary included={included} leftOut={leftOut.size} long={long} />
      {(long.length > 0 || withoutLong) && (
        <Check checked={withoutLong} onChange={setWithoutLong}>
          Leave out what is too long to show.
        </Check>
      )}
      {hasChoice && (
        <Check checked={withoutEarlier} onChange={setWithoutEarlier}>
          Send them without the earlier writes of their runs.
        </Check>
      )}
      {!approves && <ReasonField />}
    </>
  );

  async function decide(reason: string) {
    const seen = included.map(({ writeId, digest }) => ({ writeId, digest }));
    const { results, batchId } = await client.writes.decideMany({ org, verdict, writes: seen, reason, wait: false });
    const decided = new Map(results.map((result) => [result.writeId, result]));
    // The answer says nothing of the writes that are being sent, and the batch's progress reports on those.
    const outsideBatch = writes.flatMap((shown): Result[] => {
      const { write, error } = decided.get(shown.writeId) ?? {};
      const why = leftOut.get(shown.writeId) ?? (error && describeRefusal(error));
      return write || why ? [{ write: write ?? shown, leftOut: why }] : [];
    });
    onResults(outsideBatch, batchId);
  }

  return (
    <Dialog title={included.length > 0 ? `${submit}?` : "Every selected write is left out"} onClose={close}>
      <AskForm
        submit={submit}
        look={approves ? "primary" : "danger"}
        close={close}
        disabled={included.length === 0 || long.length > 0}
        summary={summary}
        run={(field) => decide(field("reason"))}
      >
        {writes.map((write) => (
          <section key={write.writeId} className="card space-y-3 p-3">
            <h3 className="flex flex-wrap items-baseline gap-2 font-medium">
              <Sentence write={write} /> <Flags write={write} />
            </h3>
            {approves && hidesValues(write) && (
              <Notice tone="warn">
                This write is too long to show here.{" "}
                <WriteLink writeId={write.writeId} className="text-inherit underline">
                  Open it
                </WriteLink>{" "}
                and approve it on its own page.
              </Notice>
            )}
            {leftOut.has(write.writeId) && (
              <Notice tone="warn">This write will be left out. {leftOut.get(write.writeId)}</Notice>
            )}
            <WriteValues write={write} />
            <ExactRequest write={write} />
          </section>
        ))}
      </AskForm>
    </Dialog>
  );
}

/** Shows the Approve and Refuse buttons for the selected writes, their dialog, the progress and the results. */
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
  const [results, setResults] = useState<Result[]>([]);
  const [, follow] = useFollowedBatch();
  function ask(verdict: Batch["verdict"]) {
    setResults([]);
    setBatch({ verdict, writes: selected.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt)) });
  }
  function showResults(decided: Result[], batchId?: string) {
    setResults(decided);
    if (batchId) follow(batchId);
    onDecided?.();
  }

  return (
    <>
      <FollowedBatch />
      {results.length > 0 && <Results results={results} />}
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
