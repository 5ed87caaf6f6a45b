import { client, type Operation } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Ask } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";

type Break = Operation["breaks"][number];

const RULINGS = {
  optional: [
    "It is optional",
    "From now on, a response without this field is not a contract break. Everything that reads the field becomes usable again, and must handle its absence.",
  ],
  nullable: [
    "It may be null",
    "From now on, a null in this field is not a contract break. Everything that reads the field becomes usable again, and must handle null.",
  ],
  changed: [
    "It changed for good",
    "From now on, Countersign expects the new shape. Everything that this change stopped stays unusable until a repaired version is live.",
  ],
} as const;

/** Shows an open contract break, with the buttons that let an Admin accept the change. */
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
          The response now has <code>{like}</code>, which looks like the same field.{" "}
        </>
      )}
      {proposal
        ? `The field keeps coming and going, so it is probably ${proposal}.`
        : "This break clears automatically if the field returns to normal."}
    </Notice>
  );
}
