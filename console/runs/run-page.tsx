import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api, LIVE, type Outputs, type Write } from "../api.ts";
import { MAX_WRITES } from "../approvals/batch-result.tsx";
import { DecideMany } from "../approvals/decide-many.tsx";
import { callerName } from "../approvals/wording.tsx";
import { Markdown } from "../models/markdown.tsx";
import { ReferenceLink } from "../resources/areas.tsx";
import { useOrg } from "../shell/org.ts";
import { Badge, inWords, Status } from "../ui/badge.tsx";
import { Page, Section } from "../ui/layout.tsx";
import { LoadedPage } from "../ui/loaded.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Output } from "../ui/output.tsx";
import { Time } from "../ui/time.tsx";
import { CodeBlock, Disclosure, ValuesTable } from "../ui/values.tsx";
import { counted } from "../ui/words.ts";
import { Logs } from "./logs.tsx";
import { Timeline } from "./timeline.tsx";
import { Transcript } from "./transcript.tsx";
import { Waiting, WriteRows } from "./waiting.tsx";
import { runTitle } from "./wording.ts";

function Writes({ title, writes }: { title: string; writes: Write[] }) {
  const { may } = useOrg();
  const waiting = writes.filter(({ status }) => status === "pending");
  return (
    <Section title={title}>
      <WriteRows writes={writes} />
      {may("decide") && (
        <DecideMany selected={waiting.slice(0, MAX_WRITES)}>
          {waiting.length > 0 && (
            <p className="mr-auto text-muted">{counted(waiting.length, "write")} waiting for a person</p>
          )}
        </DecideMany>
      )}
    </Section>
  );
}

function PreparedWrites({ writes }: { writes: NonNullable<Outputs["runs"]["get"]["prepared"]> }) {
  return (
    <Section title="Prepared writes" about="This was a test, so none of these was held or sent.">
      {writes.map(({ operation, input }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: prepared writes have no ids, and keep their order
        <Disclosure key={index} title={operation} open={index === 0}>
          <ValuesTable of={input} />
        </Disclosure>
      ))}
    </Section>
  );
}

function Result({ run }: { run: Outputs["runs"]["get"] }) {
  const { status, errorCode, error, code, input, outputs, logs } = run;
  const sections = Object.entries({ Input: input, "Outputs of its stages": outputs }).filter(
    ([, value]) => Object.keys(value ?? {}).length > 0,
  );
  return (
    <Section title="Result">
      {status === "running" && <Notice>The run is still in progress.</Notice>}
      {status === "waiting" && <p className="text-muted">There is no result while the run waits.</p>}
      {status === "cancelled" ? (
        <Notice>The run was cancelled. Cancelling a run does not cancel its waiting writes.</Notice>
      ) : (
        <Problem error={error ?? (errorCode === null ? null : { message: inWords(errorCode) })} />
      )}
      {status === "succeeded" &&
        (run.output === undefined ? (
          <p className="text-muted">
            Only Admins and the caller who started a run can see its result, and only until it is erased.
          </p>
        ) : run.kind === "agent" && typeof run.output === "string" ? (
          <Markdown text={run.output} />
        ) : (
          <Output of={run.output} />
        ))}
      <Logs lines={logs} />
      {code !== undefined && (
        <Disclosure title="Its code">
          <CodeBlock text={code} />
        </Disclosure>
      )}
      {sections.map(([title, value]) => (
        <Disclosure key={title} title={title}>
          <ValuesTable of={value} />
        </Disclosure>
      ))}
    </Section>
  );
}

export function RunSections({ run, link }: { run: Outputs["runs"]["get"]; link: ReactNode }) {
  const { waited = [], others = [] } = Object.groupBy(run.writes, ({ writeId }) =>
    run.waitingFor?.writes.includes(writeId) ? "waited" : "others",
  );
  return (
    <>
      {run.status === "waiting" && <Waiting run={run} waited={waited} />}
      {run.kind === "agent" && <Transcript run={run} />}
      <Section title="Timeline" actions={link}>
        <Timeline run={run} />
      </Section>
      {others.length > 0 && <Writes title={waited.length > 0 ? "Other writes" : "Writes"} writes={others} />}
      {run.prepared && run.prepared.length > 0 && <PreparedWrites writes={run.prepared} />}
      <Result run={run} />
    </>
  );
}

function Starter({ run: { kind, actor } }: { run: Outputs["runs"]["get"] }) {
  if (!actor.trigger) return kind === "agent" ? (actor.email ?? "The agent's token") : callerName(actor);
  return (
    <>
      {actor.email ? `${actor.email}, with the trigger` : "The trigger"} <code>{actor.trigger}</code>
      {actor.email && ","}
    </>
  );
}

export function RunPage() {
  const { org, runId } = useParams({ from: "/orgs/$org/monitor/runs/$runId" });
  const { may } = useOrg();
  const inLog = (
    <Link to="/orgs/$org/monitor" params={{ org }} search={{ tab: "log", runId }} className="link">
      In the log
    </Link>
  );
  return (
    <LoadedPage query={useQuery(api.runs.get.queryOptions({ input: { org, runId }, ...LIVE }))}>
      {(run) => (
        <Page
          key={runId}
          title={runTitle(run)}
          heading={
            <>
              <code>{runTitle(run)}</code> <Status of={run.status} /> {run.purpose === "test" && <Badge>Test</Badge>}
            </>
          }
          parent={
            <Link to="/orgs/$org/monitor" params={{ org }} search={{ tab: "runs" }}>
              ← Runs
            </Link>
          }
          about={
            <>
              <Starter run={run} /> ran{" "}
              {run.name === null ? (
                "this code"
              ) : (
                <>
                  version {run.version} of <ReferenceLink to={run.kind === "agent" ? run.name : runTitle(run)} />
                </>
              )}
              , <Time at={run.createdAt} exactly /> · <code>{runId}</code>
            </>
          }
        >
          <RunSections run={run} link={may("audit") && inLog} />
        </Page>
      )}
    </LoadedPage>
  );
}
