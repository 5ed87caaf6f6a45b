// The parts of the go-live dialog that say what a version would change.
import { Link } from "@tanstack/react-router";
import type { Outputs } from "../api.ts";
import { callerName } from "../approvals/wording.tsx";
import { dependenceInWords } from "../monitor/chain.tsx";
import { useOrg } from "../shell/org.ts";
import { ClassBadge, inWords, Status } from "../ui/badge.tsx";
import { Notice } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";
import { LimitWarnings } from "./version-terms.tsx";

type Activation = Outputs["agents"]["activation"];

export function HolderChange({
  holder,
  gains,
  loses,
  terms,
}: Activation["changes"][number] & Pick<Activation, "terms">) {
  const termsByResource = Map.groupBy(terms, ({ resource }) => resource);
  const says = (verb: string) =>
    holder === "members" ? `Every Writer and Admin, and their assistants, ${verb}` : `${holder} ${verb}s`;
  return (
    <div className="space-y-1 wrap-anywhere">
      {gains.length > 0 && <h3 className="font-medium">{says("gain")}</h3>}
      <ul className="space-y-1 empty:hidden">
        {gains.map((held) => (
          <li key={held.name}>
            <code>{held.name}</code> <ClassBadge of={held} /> {held.status !== "enabled" && <Status of={held.status} />}
            {termsByResource.get(held.name)?.map(({ stage, limits }) => (
              <p key={stage ?? ""} className="text-muted">
                {stage ? `Terms at the stage ${stage}` : "Terms"}: {limits.join("; ")}.
              </p>
            ))}
          </li>
        ))}
      </ul>
      {loses.length > 0 && <h3 className="font-medium">{says("lose")}</h3>}
      <ul className="space-y-1 empty:hidden">
        {loses.map((name) => (
          <li key={name}>
            <code>{name}</code>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function WouldBreak({ wouldBreak }: Pick<Activation, "wouldBreak">) {
  if (wouldBreak.length === 0) return null;
  return (
    <Notice tone="bad">
      <h3 className="font-medium">This makes {counted(wouldBreak.length, "live resource")} unusable</h3>
      {[...Map.groupBy(wouldBreak, ({ reason }) => reason)].map(([reason, verdicts]) => (
        <div key={reason} className="mt-1">
          <p>{reason}</p>
          <ul className="list-disc pl-5">
            {verdicts.map(({ kind, name, chain = [] }) => (
              <li key={`${kind} ${name}`}>
                {inWords(kind)} <code>{name}</code> {dependenceInWords(chain)}.
              </li>
            ))}
          </ul>
        </div>
      ))}
    </Notice>
  );
}

const [LOOSER, STRICTER] = ["Limits that are lifted, loosened or changed", "Stricter limits"];
const LIMIT_HEADINGS = {
  unbound: "Functions to check",
  lifted: LOOSER,
  loosened: LOOSER,
  changed: LOOSER,
  tightened: STRICTER,
  added: STRICTER,
};

/** Shows the limits that change, and then the warnings about terms that those do not already give. */
export function LimitChanges({ limits, limitWarnings }: Pick<Activation, "limits" | "limitWarnings">) {
  const groups = Map.groupBy(limits, ({ holder, change }) => `${LIMIT_HEADINGS[change]} for ${holder}`);
  const said = new Set(limits.map(({ message }) => message));
  return (
    <>
      {[...groups].map(([heading, changes]) => (
        <Notice key={heading} tone={heading.startsWith(STRICTER) ? "plain" : "warn"}>
          <h3 className="font-medium">{heading}</h3>
          <ul className="space-y-1">
            {changes.map(({ message }) => (
              <li key={message}>{message}</li>
            ))}
          </ul>
        </Notice>
      ))}
      <LimitWarnings limitWarnings={limitWarnings.filter((warning) => !said.has(warning))} />
    </>
  );
}

export function CancelledWrites({ count, writes }: Activation["cancels"]) {
  const { org } = useOrg();
  if (count === 0) return null;
  return (
    <Notice tone="warn">
      <h3 className="font-medium">This cancels {counted(count, "waiting write")}</h3>
      <ul className="space-y-1">
        {writes.map(({ writeId, operation, sentence, summary, requestedBy, createdAt }) => (
          <li key={writeId}>
            <Link to="/orgs/$org/approvals/$writeId" params={{ org, writeId }} target="_blank" className="underline">
              {sentence ?? (summary || operation)}
            </Link>{" "}
            (<code>{operation}</code>), asked for by {callerName(requestedBy)} <Time at={createdAt} />
          </li>
        ))}
        {count > writes.length && <li>And {count - writes.length} more.</li>}
      </ul>
    </Notice>
  );
}
