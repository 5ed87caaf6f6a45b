import { Link } from "@tanstack/react-router";
import type { Outputs } from "../api.ts";
import { Notice } from "../ui/notice.tsx";
import { Disclosure } from "../ui/values.tsx";
import { counted } from "../ui/words.ts";

/** Shows the operations that Discover added, changed, removed and suspended. */
export function DiscoverResult({ result }: { result: Outputs["connections"]["discover"] }) {
  const { found, unsupported, added, changed, removed, suspended, warnings } = result;
  const needsReview = changed.length + removed.length + suspended.length > 0;
  const next = (
    <Link to="." search={{ tab: "operations" }} className="button">
      Choose operations
    </Link>
  );
  const review = (
    <Link to="." search={{ tab: "operations", state: "suspended" }} className="button">
      Review
    </Link>
  );
  return (
    <>
      <Notice tone={needsReview ? "warn" : "good"} action={found > 0 && next}>
        Found {counted(found, "operation")}: {added.length} added, {changed.length} changed, {removed.length} removed.
        {unsupported > 0 && ` ${unsupported} cannot be called. Open one to see why.`}
      </Notice>
      {suspended.length > 0 && (
        <Notice tone="warn" action={review}>
          The server changed or removed these operations. Each is suspended until a person reviews it and proves it
          again: <code>{suspended.join(", ")}</code>
        </Notice>
      )}
      {warnings.length > 0 && <Notice tone="warn">{warnings.join(" ")}</Notice>}
      {Object.entries({ Added: added, Changed: changed, Removed: removed })
        .filter(([, names]) => names.length > 0)
        .map(([title, names]) => (
          <Disclosure key={title} title={`${title} (${names.length})`}>
            <code>{names.join(", ")}</code>
          </Disclosure>
        ))}
    </>
  );
}
