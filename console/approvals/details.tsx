import { Link } from "@tanstack/react-router";
import type { Write } from "../api.ts";
import { RunLink } from "../runs/run-link.tsx";
import { useOrg } from "../shell/org.ts";
import { inWords } from "../ui/badge.tsx";
import { Section } from "../ui/layout.tsx";
import { Time } from "../ui/time.tsx";
import { Exact, Fact, Facts } from "../ui/values.tsx";
import { placeOf, WritesOfRun } from "./origin.tsx";
import { askerOf } from "./wording.tsx";

function Signed({ name, by }: { name: string; by: NonNullable<Write["settlement"]> }) {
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

export function Details({ write }: { write: Write }) {
  const { org, may } = useOrg();
  const { requestedBy, request, runId, decision, settlement } = write;
  const url = "url" in request && new URL(request.url);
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
          {askerOf(requestedBy)} <span className="text-muted">({requestedBy.email ?? "agent"})</span>,{" "}
          <Time at={write.createdAt} exactly />
        </Fact>
        <Fact name="Run">
          {runId ? (
            <>
              {may("audit") ? <RunLink runId={runId} /> : <code>{runId}</code>} {placeOf(write)}
              <p>
                <WritesOfRun runId={runId} waiting={write.status === "pending"}>
                  Writes of this run
                </WritesOfRun>
              </p>
            </>
          ) : (
            `None: a single ${write.purpose}`
          )}
        </Fact>
        <Fact name="Operation">
          <code>{write.operation}</code>
        </Fact>
        <Fact name="Reaches">
          {url ? (
            <>
              <code>{url.host}</code>, as{" "}
              <code>
                {request.method} {url.pathname}
              </code>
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
        {decision?.by === "person" && <Signed name={`${inWords(decision.verdict)} by`} by={decision} />}
        {decision?.by === "policy" && (
          <Fact name="Approved by">
            The policy {decision.name}, version {decision.version}, <Time at={decision.at} exactly />
          </Fact>
        )}
        {settlement && <Signed name="Settled by" by={settlement} />}
      </Facts>
    </Section>
  );
}
