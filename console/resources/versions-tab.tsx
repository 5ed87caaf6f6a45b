import { useInfiniteQuery } from "@tanstack/react-query";
import { client, pages } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Status } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { SelectField } from "../ui/fields.tsx";
import { List, loadedItems } from "../ui/loaded.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { counted } from "../ui/words.ts";
import type { Area, Resource, Version, VersionId } from "./areas.tsx";
import { MakeLive } from "./make-live.tsx";
import { VersionDifference } from "./version-difference.tsx";

function Comparison({ of, versions }: { of: VersionId; versions: Version[] }) {
  const [chosen, choose] = useUrlState("against");
  const against = chosen || String(of.version - 1);
  const others = versions.filter(({ version }) => version !== of.version);
  const options = {
    [against]: `Version ${against}`,
    0: "Nothing: show all of it",
    ...Object.fromEntries(others.map(({ version, live }) => [version, `Version ${version}${live ? " (live)" : ""}`])),
  };
  return (
    <>
      <SelectField<string> label="Compared with" options={options} value={against} onChange={choose} />
      <VersionDifference of={of} against={Number(against)} />
    </>
  );
}

export function VersionsTab({ area, resource: { name, liveVersion } }: { area: Area; resource: Resource }) {
  const { org, may } = useOrg();
  const [opened, open] = useUrlState("version");
  const { input, getNextPageParam } = pages({ org, name, limit: 25 });
  const query = useInfiniteQuery({
    queryKey: ["versions", org, area, name],
    queryFn: ({ pageParam }): Promise<{ items: Version[]; nextCursor: string | null }> =>
      client[area].versions(input(pageParam || undefined)),
    initialPageParam: "",
    getNextPageParam,
  });
  const actions = ({ version, live }: Version) => (
    <>
      <Button look="quiet" aria-label={`Changes in version ${version}`} onClick={() => open(String(version))}>
        Changes
      </Button>
      {may("configure") && !live && (
        <MakeLive
          of={{ area, name, version }}
          label={version < (liveVersion ?? 0) ? "Roll back" : "Make live"}
          look="quiet"
        />
      )}
    </>
  );
  return (
    <>
      <List query={query} empty={null}>
        {(versions) => (
          <Table<Version>
            rows={versions}
            keyOf={({ version }) => version}
            columns={{
              version: ({ version, live }) => (
                <>
                  Version {version} {live && <Status of="live" />}
                </>
              ),
              holds: ({ resources }) => counted(resources.length, "resource"),
              ...(area !== "agents" && {
                tests: ({ lastTest }) => <Status of={lastTest ? (lastTest.passed ? "passed" : "failed") : "not_run"} />,
              }),
              "saved by": ({ createdBy }) => createdBy,
              saved: ({ createdAt }) => <Time at={createdAt} />,
            }}
            actions={actions}
          />
        )}
      </List>
      {opened && (
        <Dialog side title={`Version ${opened} of ${name}`} onClose={() => open("")}>
          <Comparison of={{ area, name, version: Number(opened) }} versions={loadedItems(query)} />
        </Dialog>
      )}
    </>
  );
}
