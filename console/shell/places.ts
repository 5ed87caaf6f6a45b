// The pages that the command palette can open.
import type { Outputs } from "../api.ts";
import type { Ability, OrgView } from "./org.ts";

export interface Destination {
  kind: string;
  name: string;
  about?: string;
  href: string;
}

type Place = [name: string, path: string, needs?: Ability];

const PLACES: Place[] = [
  ["Home and the Builder", "", "configure"],
  ["Approvals", "approvals", "decide"],
  ["Connections", "connections", "inspect"],
  ["New connection", "new-connection", "configure"],
  ["Integrations", "integrations", "inspect"],
  ["Agents", "agents"],
  ["Functions", "agents?tab=functions", "inspect"],
  ["Scripts", "agents?tab=scripts", "inspect"],
  ["AGENTS.md", "agents?tab=agents-md"],
  ["Monitor", "monitor", "inspect"],
  ["Run log", "monitor?tab=log", "audit"],
  ["Runs", "monitor?tab=runs", "inspect"],
  ["Resources and their verdicts", "monitor?tab=resources", "inspect"],
  ["Access report", "monitor?tab=access", "audit"],
  ["Missing methods", "monitor?tab=missing", "inspect"],
  ["Settings", "settings"],
  ["Members", "settings?tab=members", "configure"],
  ["Policy", "settings?tab=approvals", "configure"],
  ["Model", "settings?tab=model", "configure"],
  ["Notifications", "settings?tab=notifications", "decide"],
  ["My tokens", "settings?tab=tokens"],
  ["Account", "settings?tab=account"],
];

export const listPlaces = ({ org, me, may }: OrgView): Destination[] => [
  ...PLACES.filter(([, , needs]) => !needs || may(needs)).map(([name, path]) => ({
    kind: "place",
    name,
    href: `/orgs/${org}/${path}`,
  })),
  ...me.organizations
    .filter(({ name }) => name !== org)
    .map(({ name }) => ({ kind: "organization", name, href: `/orgs/${name}` })),
];

export function toDestination(
  { org, may }: OrgView,
  found: Outputs["console"]["search"]["items"][number],
): Destination {
  const [first = "", second = ""] = found.name.split(".").map(encodeURIComponent);
  const paths = {
    connection: `connections/${first}`,
    operation: `connections/${first}?tab=operations&operation=${second}`,
    agent: may("inspect") ? `agents/${first}` : "agents",
    function: `agents/functions/${first}`,
    script: `agents/scripts/${first}`,
  };
  return { ...found, href: `/orgs/${org}/${paths[found.kind]}` };
}
