import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useId } from "react";
import { api, LIVE, pages, type Verdict } from "../api.ts";
import { BreakNotice } from "../operations/breaks.tsx";
import { ReferenceLink, resourcePageLink } from "../resources/areas.tsx";
import { useOrg } from "../shell/org.ts";
import { Badge, inWords, Status } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { SectionHeader } from "../ui/layout.tsx";
import { Empty, List } from "../ui/loaded.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Table } from "../ui/table.tsx";
import { counted } from "../ui/words.ts";
import { toReference } from "./chain.tsx";
import { VerdictCard } from "./verdict.tsx";

function Stopped({ title, verdicts }: { title: string; verdicts: Verdict[] }) {
  const { org } = useOrg();
  const id = useId();
  if (verdicts.length === 0) return null;
  const heading = ({ kind, name }: Verdict) => (
    <h3 className="font-semibold">
      {inWords(kind)}{" "}
      <Link {...resourcePageLink(org, `${kind}s`, name)} className="link">
        <code>{name}</code>
      </Link>
    </h3>
  );
  return (
    <section aria-labelledby={id} className="space-y-3">
      <h2 id={id} className="font-semibold">
        {title}
      </h2>
      {verdicts.map((verdict) => (
        <VerdictCard key={toReference(verdict)} verdict={verdict} heading={heading(verdict)} />
      ))}
    </section>
  );
}

const Usable = ({ title, verdicts }: { title: string; verdicts: Verdict[] }) =>
  verdicts.length > 0 && (
    <>
      <SectionHeader title={title} />
      <Table<Verdict>
        rows={verdicts}
        keyOf={toReference}
        columns={{
          resource: (verdict) => (
            <>
              <ReferenceLink to={toReference(verdict)} />
              {verdict.warnings.map((warning) => (
                <p key={warning} className="text-xs text-warn wrap-anywhere">
                  {warning}
                </p>
              ))}
            </>
          ),
          kind: ({ kind }) => inWords(kind),
          status: ({ status, warnings }) =>
            warnings.length > 0 ? <Badge tone="warn">Has warnings</Badge> : <Status of={status} />,
        }}
      />
    </>
  );

function CheckNow() {
  const { org, may } = useOrg();
  const check = useMutation(api.monitor.check.mutationOptions());
  const failed = check.data?.checked.filter(({ error }) => error) ?? [];
  return (
    <>
      <SectionHeader
        title="Changes in your systems"
        about="Countersign checks every response for missing or changed fields. It also repeats, on a schedule, the reads that live resources depend on but have not called lately."
        actions={
          may("configure") && (
            <Button busy={check.isPending} onClick={() => check.mutate({ org })}>
              Check now
            </Button>
          )
        }
      />
      <Problem error={check.error} />
      {check.data && (
        <Notice tone={failed.length > 0 ? "warn" : "plain"}>
          Checked {counted(check.data.checked.length, "read")}.
          {failed.map(({ operation, error }) => (
            <p key={operation}>
              <code>{operation}</code>: {error}
            </p>
          ))}
        </Notice>
      )}
    </>
  );
}

export function ResourcesTab() {
  const { org } = useOrg();
  const resources = useInfiniteQuery(api.monitor.resources.infiniteOptions({ ...pages({ org }), ...LIVE }));
  const breaks = useInfiniteQuery(api.monitor.breaks.infiniteOptions({ ...pages({ org }), ...LIVE }));
  const empty = (
    <Empty title="Nothing is live yet">Agents, functions and scripts are listed here once they are live.</Empty>
  );
  return (
    <>
      <CheckNow />
      <List query={breaks} empty={<p className="text-muted">No contract break is open.</p>}>
        {(all) =>
          all.map((broken) => (
            <BreakNotice key={`${broken.operation} ${broken.path}`} reference={broken.operation} broken={broken} />
          ))
        }
      </List>
      <List query={resources} empty={empty}>
        {(all) => {
          const by = (...causes: Verdict["cause"][]) => all.filter(({ cause }) => causes.includes(cause));
          return (
            <div className="space-y-4">
              <Stopped
                title="Broken by a change to something they depend on"
                verdicts={by("contract_break", "connection_archived")}
              />
              <Stopped
                title="Stopped by something that is turned off"
                verdicts={by("connection_disabled", "not_enabled")}
              />
              <Usable
                title="Not stopped, but with warnings"
                verdicts={by(undefined).filter(({ warnings }) => warnings.length > 0)}
              />
              <Usable title="Usable" verdicts={by(undefined).filter(({ warnings }) => warnings.length === 0)} />
            </div>
          );
        }}
      </List>
    </>
  );
}
