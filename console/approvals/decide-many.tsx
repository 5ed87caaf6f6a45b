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
import { glimpseOf, Sentence, WriteValues } from "./wording.tsx";
import { WriteLink } from "./write-link.tsx";

/** As many as one person can read, and as many ids as fit a URL. */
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

const STOP_AGAIN_MS = 500;
const GLIMPSE_LENGTH = 60;
const REPEAT_ADVICE =
  "This money write is identical to another write. If you mean to send both, open this write and approve it on its own page.";
const ORDER_ADVICE = "It may depend on an earlier write from the same run, which is not confirmed as sent.";

function Results({ results }: { results: Result[] }) {
  const asHoped = results.filter(
    ({ write }) => (write?.status === "sent" && write.rowCount !== 0) || write?.status === "refused",
  );
  const others = results.filter((result) => !asHoped.includes(result));
  return (
    <div ref={bringIntoView}>
      <Notice tone={others.length > 0 ? "warn" : "good"}>
        {asHoped.length > 0 && `${counted(asHoped.length, "write")} ${asHoped[0]?.write?.status}.`}
        {asHoped.length > 0 && others.length > 0 && " The rest:"}
        <ul>
          {others.map(({ shown, write, leftOut }) => (
            <li key={shown.writeId}>
              <WriteLink writeId={shown.writeId} className="underline">
                <code>{shown.operation}</code>
              </WriteLink>{" "}
              (<Exact text={glimpseOf(shown, GLIMPSE_LENGTH)} />
              ): {leftOut ? `left out. ${leftOut}` : `${write?.status}. ${write?.reason ?? write?.message}`}
            </li>
          ))}
        </ul>
      </Notice>
    </div>
  );
}

/** Shown while the approval is under way. It asks until that has ended, because the first request may arrive before the approval does. */
function StopSending({ writes }: { writes: Write[] }) {
  const { org } = useOrg();
  const [isStopping, setStopping] = useState(false);
  const writeIds = writes.map(({ writeId }) => writeId);
  const { error } = useQuery({
    queryKey: ["stop-sending", writeIds],
    queryFn: () => client.writes.stop({ org, writeIds }),
    enabled: isStopping,
    gcTime: 0,
    refetchInterval: STOP_AGAIN_MS,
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

/** Whether it is money, and identical to a write that went before it or is earlier in this approval. */
const isRepeat = ({ money, needsRepeat, identicalTo }: Write, going: Set<string>) =>
  needsRepeat || (money && identicalTo?.some(({ writeId }) => going.has(writeId)));

/** Why each write that is not going to be sent is left out, by its id. `writes` are in the order of their calls. */
function leftOutOf(writes: Write[], withoutEarlier: boolean): Map<string, string> {
  const [going, leftOut] = [new Set<string>(), new Map<string, string>()];
  for (const write of writes) {
    const earlier = write.earlierNotSent?.writeId;
    const isAlone = earlier !== undefined && !going.has(earlier) && (!withoutEarlier || leftOut.has(earlier));
    if (isRepeat(write, going)) leftOut.set(write.writeId, REPEAT_ADVICE);
    else if (isAlone) leftOut.set(write.writeId, ORDER_ADVICE);
    else going.add(write.writeId);
  }
  return leftOut;
}

interface Asking {
  verdict: "approved" | "refused";
  writes: Write[];
}

function DecideDialog({
  verdict,
  writes,
  close,
  onResults,
}: Asking & { close: () => void; onResults: (results: Result[]) => void }) {
  const { org } = useOrg();
  const [withoutEarlier, setWithoutEarlier] = useState(false);
  const approves = verdict === "approved";
  const leftOut = leftOutOf(approves ? writes : [], withoutEarlier);
  const going = writes.filter(({ writeId }) => !leftOut.has(writeId));
  const verb = approves ? "Approve and send" : "Refuse";
  const submit = going.length > 0 ? `${verb} ${counted(going.length, "write")}` : verb;
  const hasChoice = approves && leftOutOf(writes, false).size > leftOutOf(writes, true).size;

  async function decide(reason: string) {
    const seen = going.map(({ writeId, digest }) => ({ writeId, digest }));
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
    <Dialog title={going.length > 0 ? `${submit}?` : "Every selected write is left out"} onClose={close}>
      <AskForm
        submit={submit}
        look={approves ? "primary" : "danger"}
        close={close}
        whileWorking={approves && <StopSending writes={going} />}
        disabled={going.length === 0 || (approves && going.some(({ abridged }) => abridged))}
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

export function DecideMany({
  selected,
  onDecided,
  children,
}: {
  selected: Write[];
  onDecided?: () => void;
  children: ReactNode;
}) {
  // The dialog keeps the writes as they were when it opened: the digests sent are of what it showed.
  const [asking, setAsking] = useState<Asking>();
  const [results, setResults] = useState<Result[]>();
  function ask(verdict: Asking["verdict"]) {
    setResults(undefined);
    setAsking({ verdict, writes: selected.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt)) });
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
      {asking && <DecideDialog {...asking} close={() => setAsking(undefined)} onResults={showResults} />}
    </>
  );
}
