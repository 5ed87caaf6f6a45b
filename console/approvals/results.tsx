import type { Write } from "../api.ts";
import { Notice } from "../ui/notice.tsx";
import { Exact } from "../ui/values.tsx";
import { counted } from "../ui/words.ts";
import { previewValues } from "./wording.tsx";
import { WriteLink } from "./write-link.tsx";

export interface Result {
  /** The write as it is after the decision, or as the dialog showed it if it was left out. */
  write: Write;
  /** Why no decision was made. */
  leftOut?: string | undefined;
}

export const bringIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

const PREVIEW_LENGTH = 60;
/** More writes than this with the same outcome are folded into one line. */
const LISTED_ALIKE = 3;

export const hasSucceeded = ({ write, leftOut }: Result) =>
  !leftOut && ((write.status === "sent" && write.rowCount !== 0) || write.status === "refused");

const outcomeOf = ({ write, leftOut }: Result) =>
  leftOut ? `left out. ${leftOut}` : `${write.status}. ${write.reason ?? write.message}`;

function Outcome({ outcome, alike }: { outcome: string; alike: Result[] }) {
  const lines = alike.map(({ write }) => (
    <li key={write.writeId}>
      <WriteLink writeId={write.writeId} className="underline">
        <code>{write.operation}</code>
      </WriteLink>{" "}
      (<Exact text={previewValues(write, PREVIEW_LENGTH)} />){alike.length <= LISTED_ALIKE && `: ${outcome}`}
    </li>
  ));
  if (alike.length <= LISTED_ALIKE) return lines;
  return (
    <li>
      <details>
        <summary className="cursor-pointer">{`${counted(alike.length, "write")}: ${outcome}`}</summary>
        <ul className="pl-4">{lines}</ul>
      </details>
    </li>
  );
}

export const Outcomes = ({ results }: { results: Result[] }) => (
  <ul>
    {[...new Set(results.map(outcomeOf))].map((outcome) => (
      <Outcome key={outcome} outcome={outcome} alike={results.filter((each) => outcomeOf(each) === outcome)} />
    ))}
  </ul>
);

/** Counts the writes that ended as the person meant, and says what became of the others. */
export function Results({ results }: { results: Result[] }) {
  const succeeded = results.filter(hasSucceeded);
  const others = results.filter((result) => !hasSucceeded(result));
  return (
    <div ref={bringIntoView}>
      <Notice tone={others.length > 0 ? "warn" : "good"}>
        {succeeded.length > 0 && `${counted(succeeded.length, "write")} ${succeeded[0]?.write.status}.`}
        {succeeded.length > 0 && others.length > 0 && " The rest:"}
        <Outcomes results={others} />
      </Notice>
    </div>
  );
}
