import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { api, LIVE, type Write } from "../api.ts";
import { RunLink } from "../runs/run-link.tsx";
import { useOrg } from "../shell/org.ts";
import { inWords, Status, type Tone } from "../ui/badge.tsx";
import { Page, Section } from "../ui/layout.tsx";
import { LoadedPage } from "../ui/loaded.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { Exact, Fact, Facts, ValuesTable } from "../ui/values.tsx";
import { Decision } from "./decision.tsx";
import { ExactRequest } from "./exact-request.tsx";
import { Flags } from "./flags.tsx";
import { placeOf, WritesOfRun } from "./origin.tsx";
import { askerOf, Sentence, WriteValues } from "./wording.tsx";

const OUTCOMES: Partial<Record<Write["status"], [Tone, string]>> = {
  approved: ["plain", "Approved, and about to be sent."],
  sending: ["plain", "Being sent…"],
  sent: ["good", "Sent, and the system accepted it."],
  failed: ["warn", "It had no effect."],
  unknown: [
    "warn",
    "It may or may not have taken effect, and it will not be sent again. Look in the system, then say below what you found.",
  ],
  refused: ["plain", "Refused. Nothing was sent."],
  revoked: ["plain", "Revoked. Nothing was sent."],
  expired: ["plain", "Nobody decided in time. Nothing was sent."],
  cancelled: ["plain", "Cancelled. Nothing was sent."],
};

function Notices({ write }: { write: Write }) {
  const { org, may } = useOrg();
  const [connection = "", operation] = write.operation.split(".");
  const sendAt = write.status === "approved" && write.decision?.by === "policy" && write.decision.sendAt;
  const [tone, outcome] = (!sendAt && OUTCOMES[write.status]) || [];
  const proved = write.purpose === "proof" && write.status === "sent" && may("inspect");
  const back = (
    <Link
      to="/orgs/$org/connections/$connection"
      params={{ org, connection }}
      search={{ tab: "operations", search: operation }}
      className="button"
    >
      See the operation
    </Link>
  );
  return (
    <>
      {outcome && (
        <Notice tone={tone} action={proved && back}>
          {outcome} {!write.error && write.reason}
        </Notice>
      )}
      {sendAt && (
        <Notice tone="warn">
          The policy approved it. Unless someone revokes it, it is sent on <Time at={sendAt} exactly />.
        </Notice>
      )}
      <Problem error={write.error} />
      {write.status === "pending" && write.reason && !write.paused && (
        <Notice>It is waiting again. {write.reason}</Notice>
      )}
      {write.paused && <Notice tone="warn">It cannot be approved just now. {write.paused}</Notice>}
      {write.status === "pending" && write.purpose === "proof" && (
        <Notice>
          This is a real write, made to prove the operation. If the system accepts it, the operation is enabled.
        </Notice>
      )}
      {write.identicalTo?.map(({ writeId, status }) => (
        <Notice
          key={writeId}
          tone="warn"
          action={
            <Link to="/orgs/$org/approvals/$writeId" params={{ org, writeId }} className="button">
              See the other
            </Link>
          }
        >
          Another write with this very request is {status === "unknown" ? "of unknown outcome" : status}. Sending both
          may do it twice.
        </Notice>
      ))}
    </>
  );
}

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

function Details({ write }: { write: Write }) {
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

export function ApprovalPage() {
  const { org, writeId } = useParams({ from: "/orgs/$org/approvals/$writeId" });
  return (
    <LoadedPage query={useQuery(api.writes.get.queryOptions({ input: { org, writeId }, ...LIVE }))}>
      {(write) => (
        <Page
          narrow
          title={write.operation}
          heading={<Sentence write={write} />}
          parent={
            <Link to="/orgs/$org/approvals" params={{ org }}>
              ← Approvals
            </Link>
          }
          about={
            <span className="flex flex-wrap gap-2 pt-1">
              <Status of={write.status} />
              <Flags write={write} />
            </span>
          }
        >
          <Notices write={write} />
          <Section title="Values">
            <WriteValues write={write} />
            <ExactRequest write={write} />
          </Section>
          <Details write={write} />
          {write.output != null && (
            <Section title="The system's answer">
              <ValuesTable of={write.output} />
            </Section>
          )}
          <Decision key={writeId} write={write} />
        </Page>
      )}
    </LoadedPage>
  );
}
