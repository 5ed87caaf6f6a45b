import { useQuery } from "@tanstack/react-query";
import { Link, type LinkOptions } from "@tanstack/react-router";
import { Circle, CircleCheck } from "lucide-react";
import { useState } from "react";
import { api, LIVE, type Outputs } from "../api.ts";
import { Button } from "../ui/button.tsx";
import { Section } from "../ui/layout.tsx";
import { keysOf } from "../ui/words.ts";
import { useOrg } from "./org.ts";

type Progress = Outputs["console"]["firstRun"];
type Step = { title: string; how: string; action: string; link: LinkOptions };

const listSteps = (org: string, { connection = "", agent }: Progress): Record<keyof Progress["done"], Step> => ({
  connect: {
    title: "Connect a system",
    how: "Give Countersign the address and login of an API, a database or an MCP server.",
    action: "Connect",
    link: { to: "/orgs/$org/new-connection", params: { org } },
  },
  prove: {
    title: "Prove an operation",
    how: "Discover what the system offers, and enable one operation with a real call.",
    action: "Open the operations",
    link: { to: "/orgs/$org/connections/$connection", params: { org, connection }, search: { tab: "operations" } },
  },
  give: {
    title: "Give it to an agent",
    how: "Add the operation to an agent's resources, and make that version live.",
    action: "Open the agents",
    link: { to: "/orgs/$org/agents", params: { org } },
  },
  client: {
    title: "Connect a client",
    how: "Put a token into an MCP client. This step is done once the client has used the token.",
    action: "Get a token",
    link: agent
      ? { to: "/orgs/$org/agents/$agent", params: { org, agent }, search: { tab: "connect" } }
      : { to: "/orgs/$org/settings", params: { org }, search: { tab: "tokens" } },
  },
  approve: {
    title: "Approve a write",
    how: "Ask the agent for something that changes the system. Nothing is sent until you approve it.",
    action: "See what waits",
    link: { to: "/orgs/$org/approvals", params: { org } },
  },
});

const isComplete = (progress: Progress | undefined) => progress && Object.values(progress.done).every(Boolean);

/** An Admin's first steps, ticked off from the organization's real state. The list disappears once all are done. */
export function FirstRunChecklist() {
  const { org, may } = useOrg();
  const hiddenKey = `first steps hidden in ${org}`;
  const [isHidden, setHidden] = useState(() => localStorage.getItem(hiddenKey) !== null);
  const { data } = useQuery(
    api.console.firstRun.queryOptions({
      input: { org },
      enabled: may("configure") && !isHidden,
      refetchInterval: ({ state }) => !isComplete(state.data) && LIVE.refetchInterval,
    }),
  );
  if (!data || isHidden || isComplete(data)) return null;

  const steps = listSteps(org, data);
  const names = keysOf(steps);
  const left = names.filter((name) => !data.done[name]);
  function hide() {
    localStorage.setItem(hiddenKey, "yes");
    setHidden(true);
  }
  return (
    <Section
      title="First steps"
      about={`${names.length - left.length} of ${names.length} done`}
      actions={
        <Button look="quiet" aria-label="Hide the first steps" onClick={hide}>
          Hide
        </Button>
      }
    >
      <ol className="space-y-2">
        {names.map((name) => {
          const { title, how, action, link } = steps[name];
          const isNext = name === left[0];
          const Icon = data.done[name] ? CircleCheck : Circle;
          return (
            <li key={name} aria-current={isNext ? "step" : undefined} className="flex gap-2">
              <Icon
                size={16}
                className={`mt-0.5 shrink-0 ${data.done[name] ? "text-good" : "text-edge"}`}
                aria-hidden
              />
              <div className="flex min-w-0 flex-1 flex-wrap items-center justify-between gap-2">
                <div className="flex-1 basis-56">
                  <p className={isNext ? "font-medium" : "text-muted"}>
                    {title}
                    {data.done[name] && <span className="sr-only">: done</span>}
                  </p>
                  {isNext && <p className="text-muted">{how}</p>}
                </div>
                {isNext && (
                  <Link {...link} className="button button-primary">
                    {action}
                  </Link>
                )}
              </div>
            </li>
          );
        })}
      </ol>
    </Section>
  );
}
