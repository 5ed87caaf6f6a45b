import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { TriggerNames, useAllTriggers } from "../agents/triggers/overview.tsx";
import { api, pages } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Badge, Status } from "../ui/badge.tsx";
import { Empty, List } from "../ui/loaded.tsx";
import { Table } from "../ui/table.tsx";
import { counted } from "../ui/words.ts";
import { type Area, resourcePageLink } from "./areas.tsx";

export const MEMBERS_ABOUT = "This built-in agent sets what members' own assistants may call.";

const EMPTY = {
  agents: [
    "No agent of your own yet",
    "Choose New, add the operations that its job needs, and make it live. Then give its token to an MCP client.",
  ],
  functions: [
    "No function yet",
    "A function is a short piece of TypeScript that calls operations. An agent can use the function without being given those operations.",
  ],
  scripts: [
    "No script yet",
    "A script is a job in stages. Each stage makes one call, or gives a model instructions and resources for that stage only.",
  ],
} as const;

export function ResourceList({ area }: { area: Area }) {
  const { org, may } = useOrg();
  const query = useInfiniteQuery(api[area].list.infiniteOptions(pages({ org })));
  const triggers = useAllTriggers(area === "agents");
  const empty = <Empty title={EMPTY[area][0]}>{EMPTY[area][1]}</Empty>;
  return (
    <List query={query} empty={empty}>
      {(rows) => (
        <>
          <Table<(typeof rows)[number]>
            rows={rows}
            keyOf={({ name }) => name}
            columns={{
              name: ({ name, description }) => (
                <>
                  {may("inspect") ? (
                    <Link {...resourcePageLink(org, area, name)} className="link font-medium">
                      <code>{name}</code>
                    </Link>
                  ) : (
                    <code>{name}</code>
                  )}
                  <p className="text-xs text-muted wrap-anywhere">
                    {area === "agents" && name === "members" ? MEMBERS_ABOUT : description}
                  </p>
                </>
              ),
              ...(may("inspect") && {
                holds: ({ liveResourceCount = 0, liveScript }) =>
                  liveScript ? (
                    <span className="wrap-anywhere">
                      {liveResourceCount > 0 ? `${counted(liveResourceCount, "resource")} and the` : "The"} script{" "}
                      <code>{liveScript}</code>
                    </span>
                  ) : (
                    counted(liveResourceCount, "resource")
                  ),
                ...(triggers.length > 0 && {
                  triggers: ({ name }) => <TriggerNames of={triggers.filter(({ agent }) => agent === name)} />,
                }),
                version: ({ liveVersion, draftVersion, status, warningCount }) => (
                  <>
                    {liveVersion ? `${liveVersion} is live` : "None is live"} {draftVersion && <Status of="draft" />}{" "}
                    {status && status !== "usable" && <Status of={status} />}
                    {status === "usable" && Boolean(warningCount) && <Badge tone="warn">Has warnings</Badge>}
                  </>
                ),
              }),
            }}
          />
          {area === "agents" && rows.length === 1 && may("configure") && empty}
        </>
      )}
    </List>
  );
}
