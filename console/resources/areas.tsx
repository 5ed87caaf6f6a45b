import { Link } from "@tanstack/react-router";
import type { Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";

export const AREAS = { agents: "Agents", functions: "Functions", scripts: "Scripts" };
export type Area = keyof typeof AREAS;

export type Resource = Outputs[Area]["get"];
export type Version = Outputs[Area]["versions"]["items"][number];

/** Names one version of an agent, a function or a script. */
export interface VersionId {
  area: Area;
  name: string;
  version: number;
}

/** Returns the router's link options for the page of an agent, a function or a script. */
export const resourcePageLink = (org: string, area: Area, name: string) =>
  area === "agents"
    ? ({ to: "/orgs/$org/agents/$agent", params: { org, agent: name } } as const)
    : ({ to: `/orgs/$org/agents/${area}/$name`, params: { org, name } } as const);

/** Links to an agent (`clerk`), `functions.NAME`, `scripts.NAME`, `scripts.NAME.STAGE` or an operation. */
export function ReferenceLink({ to: reference }: { to: string }) {
  const { org } = useOrg();
  const [first = "", second] = reference.split(".");
  const text = <code>{reference}</code>;
  if (second === undefined || first === "functions" || first === "scripts") {
    const area = second === undefined ? "agents" : first === "functions" ? first : "scripts";
    return (
      <Link {...resourcePageLink(org, area, second ?? first)} className="link">
        {text}
      </Link>
    );
  }
  return (
    <Link
      to="/orgs/$org/connections/$connection"
      params={{ org, connection: first }}
      search={{ tab: "operations", operation: second }}
      className="link"
    >
      {text}
    </Link>
  );
}
