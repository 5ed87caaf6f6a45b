import { useInfiniteQuery } from "@tanstack/react-query";
import { type Agent, api, pages } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Status } from "../ui/badge.tsx";
import { List } from "../ui/loaded.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";
import { MakeLive } from "./make-live.tsx";

export function VersionsTab({ agent }: { agent: Agent }) {
  const { org, may } = useOrg();
  const query = useInfiniteQuery(api.agents.versions.infiniteOptions(pages({ org, agent: agent.name, limit: 25 })));
  return (
    <List query={query} empty={null}>
      {(versions) => (
        <Table
          rows={versions}
          keyOf={({ version }) => version}
          columns={{
            version: ({ version, live }) => (
              <>
                Version {version} {live && <Status of="live" />}
              </>
            ),
            holds: ({ resources }) => counted(resources.length, "operation"),
            "saved by": ({ createdBy }) => createdBy,
            saved: ({ createdAt }) => <Time at={createdAt} />,
          }}
          actions={
            may("configure") &&
            ((version) => !version.live && <MakeLive agent={agent} version={version} label="Make live" look="quiet" />)
          }
        />
      )}
    </List>
  );
}
