import { client, type Operation } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Ask } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";

type Break = Operation["breaks"][number];

const RULINGS = {
  optional: [
    "It is optional",
    "It may be absent from now on without an alarm. What reads it is usable again, so it must cope with that.",
  ],
  nullable: [
    "It may be null",
    "It may be null from now on without an alarm. What reads it is usable again, so it must cope with that.",
  ],
  changed: [
    "It changed for good",
    "The new shape counts from now on. What this change has stopped stays unusable until a repaired version is live.",
  ],
} as const;

/** An open break, and what a person can say of it. */
export function BreakNotice({ reference, broken }: { reference: string; broken: Break }) {
  const { org, may } = useOrg();
  const [connection = "", operation = ""] = reference.split(".");
  const { path, kind, observed, like, proposal, since, message } = broken;
  const milder =
    kind === "missing" ? (["optional"] as const) : observed.join() === "null" ? (["nullable"] as const) : [];
  const rulings = [...milder, "changed" as const].map((as) => (
    <Ask
      key={as}
      label={RULINGS[as][0]}
      buttonLook={as === proposal ? "primary" : "plain"}
      title={`${path || "The response"}: ${RULINGS[as][0].toLowerCase()}?`}
      submit="Accept"
      run={() => client.operations.acceptShape({ org, connection, operation, path, as })}
    >
      <p>{RULINGS[as][1]}</p>
    </Ask>
  ));
  return (
    <Notice tone="warn" action={may("configure") && <div className="flex flex-wrap gap-2">{rulings}</div>}>
      <strong className="font-semibold">{message}</strong> First seen <Time at={since} />.{" "}
      {like && (
        <>
          It now has <code>{like}</code>, which looks like the same field.{" "}
        </>
      )}
      {proposal
        ? `It keeps coming and going, so it is probably ${proposal}.`
        : "This clears by itself if the field comes back as it was."}
    </Notice>
  );
}
