import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { api, LIVE, pages, type Write } from "../api.ts";
import { leavesOf } from "../json.ts";
import { useOrg } from "../shell/org.ts";
import { Badge, Status } from "../ui/badge.tsx";
import { Page, useTabs } from "../ui/layout.tsx";
import { Empty, itemsOf, List } from "../ui/loaded.tsx";
import { Time } from "../ui/time.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { Exact } from "../ui/values.tsx";
import { DecideMany } from "./decide-many.tsx";
import { Flags } from "./flags.tsx";
import { Sentence, valuesOf } from "./wording.tsx";

const GLIMPSE_LENGTH = 200;
const PAGE = 50;
/** As many as one person can read, and as many ids as fit a URL. */
const MAX_SELECTED = 200;

const EMPTY = {
  pending: [
    "Nothing is waiting",
    "When an agent calls a write, it appears here, and nothing is sent until someone approves it.",
  ],
  unknown: [
    "Every outcome is known",
    "A write whose answer never arrived stays here until someone has checked what became of it.",
  ],
  all: ["No writes yet", "Every write, whatever became of it, is kept here."],
} as const;

function Row({ write, selected, onSelect }: { write: Write; selected: boolean; onSelect: (() => void) | undefined }) {
  const { org } = useOrg();
  const values = Object.keys(write.input).length > 0 ? leavesOf(valuesOf(write)) : [];
  const glimpse = values
    .map(([path, value]) => `${path}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join(" · ");
  return (
    <li className="flex hover:bg-page">
      {onSelect && (
        <label className="py-3.5 pl-4">
          <input
            type="checkbox"
            className="block size-4"
            aria-label={`Select ${write.operation}, ${write.writeId}`}
            checked={selected}
            onChange={onSelect}
          />
        </label>
      )}
      <Link
        to="/orgs/$org/approvals/$writeId"
        params={{ org, writeId: write.writeId }}
        className="min-w-0 flex-1 space-y-1 px-4 py-3"
      >
        <div className="flex flex-wrap items-baseline gap-x-2 gap-y-1">
          <span className="font-medium">
            <Sentence write={write} />
          </span>
          {write.status !== "pending" && <Status of={write.status} />}
          <Flags write={write} />
          <span className="text-xs text-muted sm:ml-auto">
            <Time at={write.createdAt} />
          </span>
        </div>
        <p className="line-clamp-2 text-muted">
          <Exact text={glimpse.slice(0, GLIMPSE_LENGTH).replaceAll("\n", " ")} />
          {glimpse.length > GLIMPSE_LENGTH && "…"}
        </p>
      </Link>
    </li>
  );
}

export function InboxPage() {
  const { org } = useOrg();
  const counts = useQuery(api.writes.inbox.queryOptions({ input: { org } })).data;
  const withCount = (label: string, count = 0) => (
    <>
      {label} {count > 0 && <Badge tone="warn">{count}</Badge>}
    </>
  );
  const [tab = "pending", tabs] = useTabs({
    pending: withCount("Waiting", counts?.pending),
    unknown: withCount("Outcome unknown", counts?.unknown),
    all: "All writes",
  });
  const query = useInfiniteQuery(
    api.writes.list.infiniteOptions({
      ...pages({ org, limit: PAGE, status: tab === "all" ? undefined : tab }),
      ...LIVE,
    }),
  );

  const [selection, setSelection] = useUrlState("selected");
  const ids = new Set(selection.split("."));
  const selectable = tab === "pending" ? itemsOf(query) : [];
  const selected = selectable.filter(({ writeId }) => ids.has(writeId));
  const select = (writes: Write[]) =>
    setSelection(
      writes
        .slice(0, MAX_SELECTED)
        .map(({ writeId }) => writeId)
        .join("."),
    );
  const toggle = (write: Write) =>
    select(ids.has(write.writeId) ? selected.filter((other) => other !== write) : [...selected, write]);
  const allSelected = selected.length > 0 && selected.length === Math.min(selectable.length, MAX_SELECTED);

  return (
    <Page title="Approvals" about="Writes that agents have asked for. None is sent before a person approves it.">
      {tabs}
      <DecideMany selected={selected} onDecided={() => select([])}>
        {selectable.length > 0 && (
          <label className="mr-auto flex min-h-10 items-center gap-4 pl-[17px] text-muted sm:min-h-8">
            <input
              type="checkbox"
              className="size-4"
              checked={allSelected}
              onChange={() => select(allSelected ? [] : selectable)}
            />
            {selected.length > 0 ? `${selected.length} selected` : "Select all"}
          </label>
        )}
      </DecideMany>
      <List query={query} empty={<Empty title={EMPTY[tab][0]}>{EMPTY[tab][1]}</Empty>}>
        {(writes) => (
          <ul className="card divide-y divide-line overflow-hidden">
            {writes.map((write) => (
              <Row
                key={write.writeId}
                write={write}
                selected={ids.has(write.writeId)}
                onSelect={tab === "pending" ? () => toggle(write) : undefined}
              />
            ))}
          </ul>
        )}
      </List>
    </Page>
  );
}
