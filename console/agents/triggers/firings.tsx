// A trigger's firings: its latest few, all of them page by page, or only those whose jobs are unfinished.
import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Firing, LIVE, type LiveTrigger, pages } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { Select } from "../../ui/fields.tsx";
import { List } from "../../ui/loaded.tsx";
import { counted } from "../../ui/words.ts";
import { FiringRow } from "./firing-row.tsx";
import { type Question, QuestionDialog } from "./unfinished.tsx";

const SHOWN_AT_FIRST = 3;

type Shown = "recent" | "all" | "unfinished";

interface RowsProps {
  live: LiveTrigger;
  /** Absent for a person who may only read. */
  ask: ((question: Question) => void) | undefined;
}

const Rows = ({ firings, ask }: Pick<RowsProps, "ask"> & { firings: Firing[] }) => (
  <ul className="divide-y divide-line">
    {firings.map((firing) => (
      <FiringRow key={firing.id} firing={firing} ask={ask} />
    ))}
  </ul>
);

function PagedRows({ live, ask, only }: RowsProps & { only: "unfinished" | undefined }) {
  const { org } = useOrg();
  const options = api.triggers.firings.infiniteOptions(pages({ org, name: live.agent, trigger: live.name, only }));
  return (
    <List query={useInfiniteQuery({ ...options, ...LIVE })} empty={<p className="pt-2 text-muted">There are none.</p>}>
      {(firings) => {
        const dismissable = firings.filter(({ canDismiss }) => canDismiss);
        return (
          <>
            <Rows firings={firings} ask={ask} />
            {ask && dismissable.length > 1 && (
              <Button onClick={() => ask({ verb: "dismiss", firings: dismissable })}>
                Dismiss these {dismissable.length}
              </Button>
            )}
          </>
        );
      }}
    </List>
  );
}

export function Firings({ live }: { live: LiveTrigger }) {
  const { firings, unfinished, failedBeforeWriting } = live;
  const [shown, setShown] = useState<Shown>(unfinished > 0 ? "unfinished" : "recent");
  // The dialog is kept here, so that it stays open when newer firings push its row out of view.
  const [question, setQuestion] = useState<Question>();
  const [result, setResult] = useState("");
  const ask = useOrg().may("configure") ? setQuestion : undefined;
  if (firings.length === 0) return <p className="border-t border-line pt-3 text-muted">It has not fired yet.</p>;
  return (
    <div className="border-t border-line pt-3">
      <div className="flex flex-wrap items-center gap-2">
        <h4 className="mr-auto font-medium">Firings</h4>
        <Select<Shown>
          aria-label="Firings to show"
          className="w-auto"
          options={{ recent: "Latest", all: "All", unfinished: `Unfinished (${unfinished})` }}
          value={shown}
          onChange={setShown}
        />
        {ask && failedBeforeWriting > 1 && (
          <Button onClick={() => ask({ verb: "runAllAgain" })}>
            Run {counted(failedBeforeWriting, "failed run")} again
          </Button>
        )}
      </div>
      <p role="status" className="not-empty:pt-2">
        {result}
      </p>
      {shown === "recent" ? (
        <Rows firings={firings.slice(0, SHOWN_AT_FIRST)} ask={ask} />
      ) : (
        <PagedRows live={live} ask={ask} only={shown === "unfinished" ? shown : undefined} />
      )}
      {shown === "recent" && firings.length > SHOWN_AT_FIRST && (
        <Button look="quiet" className="mt-2 -ml-2" onClick={() => setShown("all")}>
          Show all
        </Button>
      )}
      {question && (
        <QuestionDialog live={live} question={question} close={() => setQuestion(undefined)} onResult={setResult} />
      )}
    </div>
  );
}
