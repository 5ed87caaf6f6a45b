import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { api, type Outputs, pages } from "../api.ts";
import { Approved } from "../operations/answers.tsx";
import { RelaxedBadge } from "../operations/body-check.tsx";
import { ReferenceLink } from "../resources/areas.tsx";
import { useOrg } from "../shell/org.ts";
import { Badge, ClassBadge, Status } from "../ui/badge.tsx";
import { SearchBox, Select } from "../ui/fields.tsx";
import { Empty, List } from "../ui/loaded.tsx";
import { Notice } from "../ui/notice.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { counted, keysOf, oneOf } from "../ui/words.ts";
import { ExportLink } from "./export-link.tsx";

type Grant = Outputs["accessReport"]["list"]["items"][number]["grants"][number];

const VIEWS = { active: "Enabled or held", unused: "With an unused grant", all: "Every operation" };
const TERMS = { fixed: "fixed arguments", narrow: "narrowed input", rateLimit: "rate limit" };

function whoApproves({ approval, policyFor }: Grant): string {
  if (approval === "mixed") return `Approved by the policy only for ${policyFor?.join(", ")}`;
  return approval === "policy" ? "Approved by the policy" : "Waits for a person";
}

/**
 * Shows one holder of an operation. `mixed` means that the operation's holders are not all approved in the same way.
 */
function Holder({ grant, unusedDays, mixed }: { grant: Grant; unusedDays: number; mixed: boolean }) {
  const { holder, agents, terms, lastUsedAt, unused } = grant;
  const facts = [
    ...(agents.includes(holder) ? [] : [agents.length > 0 ? `For ${agents.join(", ")}` : "For no agent"]),
    ...terms.map((term) => `With ${TERMS[term]}`),
    ...(mixed ? [whoApproves(grant)] : []),
  ];
  return (
    <li>
      <ReferenceLink to={holder} /> {unused && <Badge tone="warn">Unused for {counted(unusedDays, "day")}</Badge>}
      <p className="text-xs text-muted wrap-anywhere">
        {facts.map((fact) => `${fact} · `)}
        {lastUsedAt ? (
          <>
            Used <Time at={lastUsedAt} />
          </>
        ) : (
          "Never used"
        )}
      </p>
    </li>
  );
}

export function AccessTab() {
  const { org } = useOrg();
  const [search] = useUrlState("search");
  const [shownText, show] = useUrlState("show");
  const shown = oneOf(keysOf(VIEWS), shownText) ?? "active";
  const filter = { search: search || undefined, only: shown === "all" ? undefined : shown };
  const query = useInfiniteQuery(
    api.accessReport.list.infiniteOptions({ ...pages({ org, ...filter }), placeholderData: keepPreviousData }),
  );
  const { unusedDays = 0, behind = false } = query.data?.pages[0] ?? {};
  const empty =
    shown === "unused" && !search ? (
      <Empty title="No grant is unused">Every grant was given or used in the last {counted(unusedDays, "day")}.</Empty>
    ) : (
      <Empty title="No operation matches">Show every operation, or enable one under Connections.</Empty>
    );

  return (
    <>
      <div className="flex flex-wrap gap-2">
        <SearchBox name="search" label="Search by operation or holder" />
        <Select aria-label="Show" className="w-auto" options={VIEWS} value={shown} onChange={show} />
        <ExportLink of="access-report" format="csv" filter={filter} />
      </div>
      {behind && (
        <Notice tone="warn">
          The newest calls are not counted yet, so an operation may have been used more recently than shown.
        </Notice>
      )}
      <List query={query} empty={empty}>
        {(rows) => (
          <Table
            rows={rows}
            keyOf={({ operation }) => operation}
            columns={{
              operation: (row) => (
                <>
                  <ReferenceLink to={row.operation} />{" "}
                  {row.class ? <ClassBadge of={{ class: row.class, money: row.money }} /> : <Badge>Function</Badge>}{" "}
                  <RelaxedBadge of={row} />
                  <p className="line-clamp-2 text-xs text-muted wrap-anywhere">{row.summary}</p>
                </>
              ),
              "enabled?": ({ state }) => <Status of={state} />,
              offered_to: ({ grants, approval }) =>
                grants.length === 0 ? (
                  <span className="text-muted">Nobody</span>
                ) : (
                  <ul className="space-y-1">
                    {grants.map((grant) => (
                      <Holder key={grant.holder} grant={grant} unusedDays={unusedDays} mixed={approval === "mixed"} />
                    ))}
                  </ul>
                ),
              "approved?": (row) => <Approved operation={row} />,
              last_used: ({ lastUsedAt }) =>
                lastUsedAt ? <Time at={lastUsedAt} /> : <span className="text-muted">Never</span>,
            }}
          />
        )}
      </List>
    </>
  );
}
