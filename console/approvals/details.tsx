import { Link } from "@tanstack/react-router";
import type { Write } from "../api.ts";
import { viewRequest } from "../kinds/requests.ts";
import { RunLink } from "../runs/run-link.tsx";
import { useOrg } from "../shell/org.ts";
import { Section } from "../ui/layout.tsx";
import { Time } from "../ui/time.tsx";
import { Exact, Fact, Facts } from "../ui/values.tsx";
import { hasHistory } from "./attempts.tsx";
import { describeOrigin, WritesOfRun } from "./origin.tsx";
import { DecidedBy } from "./signatures.tsx";
import { callerName } from "./wording.tsx";

export function Details({ write }: { write: Write }) {
  const { org, may } = useOrg();
  const { requestedBy, request, runId, decision } = write;
  const isShownWithAttempt = hasHistory(write) && write.attempts?.at(-1)?.decision?.at === decision?.at;
  const { address } = viewRequest(request);
  return (
    <Section
      title="Details"
      actions={
        may("audit") && (
          <Link
            to="/orgs/$org/monitor"
            params={{ org }}
            search={{ tab: "log", writeId: write.writeId }}
            className="link"
          >
            In the log
          </Link>
        )
      }
    >
      <Facts>
        <Fact name="Asked by">
          {callerName(requestedBy)} <span className="text-muted">({requestedBy.email ?? "agent"})</span>,{" "}
          <Time at={write.createdAt} exactly />
        </Fact>
        {requestedBy.trigger && (
          <Fact name="Trigger">
            <code>{requestedBy.trigger}</code>
            {requestedBy.email && ", run by hand"}
          </Fact>
        )}
        <Fact name="Run">
          {runId ? (
            <>
              {may("audit") ? <RunLink runId={runId} /> : <code>{runId}</code>} {describeOrigin(write)}
              <p>
                <WritesOfRun runId={runId} waiting={write.status === "pending"}>
                  Writes of this run
                </WritesOfRun>
              </p>
            </>
          ) : (
            `A single ${write.purpose}, with no related writes`
          )}
        </Fact>
        <Fact name="Operation">
          <code>{write.operation}</code>
        </Fact>
        <Fact name="Reaches">
          {address ? (
            <>
              <code>{address.host}</code>, as <code>{address.route}</code>
            </>
          ) : (
            <code>{write.address}</code>
          )}
          {write.environment === "test" && ", the Test environment"}
        </Fact>
        {write.account && (
          <Fact name="Account reached">
            <Exact text={write.account} />
          </Fact>
        )}

        {write.operationId && (
          <Fact name="Operation id">
            <code>
              <Exact text={write.operationId} />
            </code>
          </Fact>
        )}
        {write.expiresAt && (
          <Fact name="Expires">
            <Time at={write.expiresAt} />
          </Fact>
        )}
        {write.rowCount !== undefined && <Fact name="Rows changed">{write.rowCount}</Fact>}
        {!isShownWithAttempt && <DecidedBy decision={decision} />}
      </Facts>
    </Section>
  );
}
