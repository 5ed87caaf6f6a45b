import { useQuery } from "@tanstack/react-query";
import { client } from "../api.ts";
import { listLeaves } from "../json.ts";
import { useOrg } from "../shell/org.ts";
import { Difference } from "../ui/difference.tsx";
import { Loaded } from "../ui/loaded.tsx";
import type { Version, VersionId } from "./areas.tsx";

const toLines = (value: unknown, indent = "") =>
  listLeaves(value)
    .map(([path, leaf]) => `${indent}${path && `${path}: `}${JSON.stringify(leaf)}`)
    .join("\n");

const listToText = (list: (string | { name?: string | undefined })[]) =>
  list
    .map((entry, index) => {
      if (typeof entry === "string") return entry;
      const { name, ...rest } = entry;
      return `${name || `Test ${index + 1}`}\n${toLines(rest, "  ")}`;
    })
    .join("\n");

function comparableParts(version: Version): Record<string, string> {
  if ("source" in version) return { Source: version.source, Tests: listToText(version.tests) };
  if ("stages" in version)
    return {
      Description: version.description,
      Stages: listToText(version.stages),
      Output: version.output === undefined ? "" : toLines(version.output),
      Tests: listToText(version.tests),
    };
  return {
    Instructions: version.instructions,
    Script: version.script ?? "",
    Resources: listToText(version.resources),
    Triggers: listToText(version.triggers),
  };
}

/**
 * Shows how a version differs from the version `against`, or by default from the live version. If there is no version
 * to compare with, everything shows as added.
 */
export function VersionDifference({ of, against }: { of: VersionId; against?: number }) {
  const { org } = useOrg();
  const { area, name } = of;
  const query = useQuery({
    queryKey: ["difference", org, of, against],
    async queryFn() {
      const after = await client[area].get({ org, name, version: of.version });
      const version = against ?? after.liveVersion;
      const before = version ? comparableParts(await client[area].get({ org, name, version })) : {};
      return Object.entries(comparableParts(after))
        .map(([part, text]) => ({ part, before: before[part] ?? "", after: text }))
        .filter((each) => each.before !== each.after);
    },
  });
  return (
    <Loaded query={query}>
      {(parts) =>
        parts.length === 0 ? (
          <p className="text-muted">There are no differences.</p>
        ) : (
          parts.map(({ part, before, after }) => (
            <div key={part} className="space-y-1">
              <p className="font-medium">{part}</p>
              <Difference before={before} after={after} />
            </div>
          ))
        )
      }
    </Loaded>
  );
}
