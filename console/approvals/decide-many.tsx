import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { client, type Outputs, type Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { AskForm, Dialog } from "../ui/dialog.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { counted } from "../ui/words.ts";
import { ReasonField } from "./decision.tsx";
import { ExactRequest } from "./exact-request.tsx";
import { Flags } from "./flags.tsx";
import { Sentence, WriteValues } from "./wording.tsx";
import { WriteLink } from "./write-link.tsx";

/** As many as one person can read, and as many ids as fit a URL. */
export const MAX_SELECTED = 200;

type Result = Outputs["writes"]["decideMany"]["results"][number] & { operation: string | undefined };

const bringIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

const STOP_AGAIN_MS = 500;
const REPEAT_ADVICE = "This is money, and it repeats another write. If both are meant, open it and approve it there.";

function Results({ results }: { results: Result[] }) {
  const asHoped = results.filter(
    ({ write }) => (write?.status === "sent" && write.rowCount !== 0) || write?.status === "refused",
  );
  const others = results.filter((result) => !asHoped.includes(result));
  return (
    <div ref={bringIntoView}>
      <Notice tone={others.length > 0 ? "warn" : "good"}>
        {asHoped.length > 0 && `${counted(asHoped.length, "write")} ${asHoped[0]?.write?.status}.`}
        <ul>
          {others.map(({ writeId, operation, write, error }) => (
            <li key={writeId}>
              <WriteLink writeId={writeId} className="underline">
                <code>{operation}</code>
              </WriteLink>
              :{" "}
              {error
                ? `left out. ${error.code === "repeat_required" ? REPEAT_ADVICE : error.message}`
                : `${write?.status}. ${write?.reason ?? write?.message}`}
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
            {isStopping ? "A write that has left cannot be called back. The rest will wait again." : "Sending…"}
          </p>
        )}
      </div>
    </>
  );
}

/** Whether it is money, and identical to a write that went before it or is earlier in this approval. */
const isRepeat = ({ money, needsRepeat, identicalTo }: Write, earlier: Write[]) =>
  needsRepeat || (money && identicalTo?.some(({ writeId }) => earlier.some((other) => other.writeId === writeId)));

export function DecideMany({
  selected,
  onDecided,
  children,
}: {
  selected: Write[];
  onDecided?: () => void;
  children: ReactNode;
}) {
  const { org } = useOrg();
  // The dialog keeps the writes as they were when it opened: the digests sent are of what it showed.
  const [asking, setAsking] = useState<{ verdict: "approved" | "refused"; writes: Write[] }>();
  const [results, setResults] = useState<Result[]>();
  function ask(verdict: "approved" | "refused") {
    setResults(undefined);
    setAsking({ verdict, writes: selected.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt)) });
  }
  const close = () => setAsking(undefined);
  const approves = asking?.verdict === "approved";
  const deed = `${approves ? "Approve and send" : "Refuse"} ${counted(asking?.writes.length ?? 0, "write")}`;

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
      {asking && (
        <Dialog title={`${deed}?`} onClose={close}>
          <AskForm
            submit={deed}
            look={approves ? "primary" : "danger"}
            close={close}
            whileWorking={approves && <StopSending writes={asking.writes} />}
            disabled={approves && asking.writes.some(({ abridged }) => abridged)}
            run={async (field) => {
              const writes = asking.writes.map(({ writeId, digest }) => ({ writeId, digest }));
              const decided = await client.writes.decideMany({
                org,
                verdict: asking.verdict,
                writes,
                reason: field("reason"),
              });
              setResults(
                decided.results.map((result, index) => ({ ...result, operation: asking.writes[index]?.operation })),
              );
              onDecided?.();
            }}
          >
            {asking.writes.map((write, index) => (
              <section key={write.writeId} className="card space-y-3 p-3">
                <h3 className="flex flex-wrap items-baseline gap-2 font-medium">
                  <Sentence write={write} /> <Flags write={write} />
                </h3>
                {approves && write.abridged && (
                  <Notice tone="warn">This one is too long to show here. Open it, and approve it there.</Notice>
                )}
                {approves && isRepeat(write, asking.writes.slice(0, index)) && (
                  <Notice tone="warn">This one will be left out. {REPEAT_ADVICE}</Notice>
                )}
                <WriteValues write={write} />
                <ExactRequest write={write} />
              </section>
            ))}
            {!approves && <ReasonField />}
          </AskForm>
        </Dialog>
      )}
    </>
  );
}
