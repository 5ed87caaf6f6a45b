import type { Write } from "../api.ts";
import { Status } from "../ui/badge.tsx";
import { Section } from "../ui/layout.tsx";
import { Problem } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { Fact, Facts } from "../ui/values.tsx";
import { DecidedBy, Signed } from "./signatures.tsx";

/**
 * Whether the attempts are worth listing. A single attempt is not, if the top of the page already says how it ended.
 */
export const hasHistory = ({ attempts = [], error }: Write): boolean =>
  attempts.length > 1 ||
  attempts.some((attempt) => attempt.settlement ?? attempt.requeuedBy ?? (attempt.error && !error));

export function Attempts({ write }: { write: Write }) {
  if (!hasHistory(write)) return null;
  return write.attempts?.map(
    ({ number, status, startedAt, decision, error, reason, settlement, requeuedBy }, index, all) => (
      <Section key={number} title={`Attempt ${number}`} actions={<Status of={status} />}>
        {/* The write's own error is at the top of the page. */}
        {!(write.error && index === all.length - 1) && <Problem error={error} />}
        {reason && reason !== error?.message && <p>{reason}</p>}
        <Facts>
          <DecidedBy decision={decision} />
          {startedAt && (
            <Fact name="Started">
              <Time at={startedAt} exactly />
            </Fact>
          )}
          {settlement && <Signed name={`Settled as ${settlement.outcome} by`} by={settlement} />}
          {requeuedBy && <Signed name="Asked for again by" by={requeuedBy} />}
        </Facts>
      </Section>
    ),
  );
}
