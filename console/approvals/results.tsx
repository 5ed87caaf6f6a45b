import type { ReactNode } from "react";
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
/** A stop leaves many writes with the same reason, and the list below has them all. */
const LISTED_ALIKE = 3;

const hasSucceeded = ({ write, leftOut }: Result) =>
  !leftOut && ((write.status === "sent" && write.rowCount !== 0) || write.status === "refused");

const outcomeOf = ({ write, leftOut }: Result) =>
  leftOut ? `left out. ${leftOut}` : `${write.status}. ${write.reason ?? write.message}`;

function Outcome({ outcome, alike }: { outcome: string; alike: Result[] }) {
  if (alike.length > LISTED_ALIKE && alike.every(({ write, leftOut }) => !leftOut && write.status === "pending"))
    return <li>{`${counted(alike.length, "write")}: ${outcome}`}</li>;
  return alike.map(({ write }) => (
    <li key={write.writeId}>
      <WriteLink writeId={write.writeId} className="underline">
        <code>{write.operation}</code>
      </WriteLink>{" "}
      (<Exact text={previewValues(write, PREVIEW_LENGTH)} />
      ): {outcome}
    </li>
  ));
}

/** Counts the writes that ended as the person meant, and says what became of the others. */
export function Results({ results, action }: { results: Result[]; action?: ReactNode }) {
  const succeeded = results.filter(hasSucceeded);
  const others = results.filter((result) => !hasSucceeded(result));
  return (
    <div ref={bringIntoView}>
      <Notice tone={others.length > 0 ? "warn" : "good"} action={action}>
        {succeeded.length > 0 && `${counted(succeeded.length, "write")} ${succeeded[0]?.write.status}.`}
        {succeeded.length > 0 && others.length > 0 && " The rest:"}
        <ul>
          {[...new Set(others.map(outcomeOf))].map((outcome) => (
            <Outcome key={outcome} outcome={outcome} alike={others.filter((each) => outcomeOf(each) === outcome)} />
          ))}
        </ul>
      </Notice>
    </div>
  );
}
