// Rows for a list of facts that say who decided on a write, settled it, or asked for its approval again.
import type { Write } from "../api.ts";
import { inWords } from "../ui/badge.tsx";
import { Time } from "../ui/time.tsx";
import { Exact, Fact } from "../ui/values.tsx";

export function Signed({ name, by }: { name: string; by: NonNullable<Write["settlement"]> }) {
  return (
    <Fact name={name}>
      {by.name}, <Time at={by.at} exactly />
      {by.reason && (
        <p>
          “<Exact text={by.reason} />”
        </p>
      )}
    </Fact>
  );
}

export function DecidedBy({ decision }: { decision: Write["decision"] }) {
  if (!decision) return null;
  if (decision.by === "person")
    return <Signed name={`${inWords(decision.verdict)}${decision.repeat ? " as a repeat" : ""} by`} by={decision} />;
  return (
    <Fact name="Approved by">
      The policy {decision.name}, version {decision.version}, <Time at={decision.at} exactly />
    </Fact>
  );
}
