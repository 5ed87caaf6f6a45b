import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { client, type Outputs, type Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { AskForm, Dialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { counted } from "../ui/words.ts";
import { ReasonField } from "./decision.tsx";
import { ExactRequest } from "./exact-request.tsx";
import { Flags } from "./flags.tsx";
import { Sentence, WriteValues } from "./wording.tsx";

/** As many as one person can read, and as many ids as fit a URL. */
export const MAX_SELECTED = 200;

type Results = Outputs["writes"]["decideMany"]["results"];

function Outcome({ results }: { results: Results }) {
  const { org } = useOrg();
  const asHoped = results.filter(({ write }) => write?.status === "sent" || write?.status === "refused");
  const others = results.filter((result) => !asHoped.includes(result));
  return (
    <Notice tone={others.length > 0 ? "warn" : "good"}>
      {asHoped.length > 0 && `${counted(asHoped.length, "write")} ${asHoped[0]?.write?.status}.`}
      <ul>
        {others.map(({ writeId, write, error }) => (
          <li key={writeId}>
            <Link to="/orgs/$org/approvals/$writeId" params={{ org, writeId }} className="underline">
              <code>{write?.operation ?? writeId}</code>
            </Link>
            : {error?.message ?? `${write?.status}. ${write?.reason ?? write?.message}`}
          </li>
        ))}
      </ul>
    </Notice>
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
  const { org } = useOrg();
  // The dialog keeps the writes as they were when it opened: the digests sent are of what it showed.
  const [asking, setAsking] = useState<{ verdict: "approved" | "refused"; writes: Write[] }>();
  const [results, setResults] = useState<Results>();
  const ask = (verdict: "approved" | "refused") =>
    setAsking({ verdict, writes: selected.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt)) });
  const close = () => setAsking(undefined);
  const approves = asking?.verdict === "approved";
  const deed = `${approves ? "Approve and send" : "Refuse"} ${counted(asking?.writes.length ?? 0, "write")}`;

  return (
    <>
      {results && <Outcome results={results} />}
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
            disabled={approves && asking.writes.some(({ abridged }) => abridged)}
            run={async (field) => {
              const writes = asking.writes.map(({ writeId, digest }) => ({ writeId, digest }));
              setResults(
                (await client.writes.decideMany({ org, verdict: asking.verdict, writes, reason: field("reason") }))
                  .results,
              );
              onDecided?.();
            }}
          >
            {asking.writes.map((write) => (
              <section key={write.writeId} className="card space-y-3 p-3">
                <h3 className="flex flex-wrap items-baseline gap-2 font-medium">
                  <Sentence write={write} /> <Flags write={write} />
                </h3>
                {approves && write.abridged && (
                  <Notice tone="warn">This one is too long to show here. Open it, and approve it there.</Notice>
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
