import { useQuery } from "@tanstack/react-query";
import { Link, useMatchRoute, useNavigate } from "@tanstack/react-router";
import { Activity, Blocks, Bot, Cable, House, Inbox, Settings } from "lucide-react";
import { api, LIVE } from "../api.ts";
import mark from "../assets/mark.svg";
import { Badge } from "../ui/badge.tsx";
import { Select } from "../ui/fields.tsx";
import { useOrg } from "./org.ts";
import { Palette } from "./palette.tsx";
import { SignOut } from "./sign-out.tsx";

export function Navigation() {
  const { org, me, may } = useOrg();
  const navigate = useNavigate();
  const isConnecting = useMatchRoute()({ to: "/orgs/$org/new-connection" });
  const inbox = useQuery(api.writes.inbox.queryOptions({ input: { org }, enabled: may("decide"), ...LIVE }));
  const waiting = (inbox.data?.pending ?? 0) + (inbox.data?.unknown ?? 0);
  const places = [
    { to: "/orgs/$org", label: "Home", Icon: House, shown: may("configure"), count: 0 },
    { to: "/orgs/$org/approvals", label: "Approvals", Icon: Inbox, shown: may("decide"), count: waiting },
    { to: "/orgs/$org/connections", label: "Connections", Icon: Cable, shown: may("inspect"), count: 0 },
    { to: "/orgs/$org/integrations", label: "Integrations", Icon: Blocks, shown: may("inspect"), count: 0 },
    { to: "/orgs/$org/agents", label: "Agents", Icon: Bot, shown: true, count: 0 },
    { to: "/orgs/$org/monitor", label: "Monitor", Icon: Activity, shown: may("inspect"), count: 0 },
    { to: "/orgs/$org/settings", label: "Settings", Icon: Settings, shown: true, count: 0 },
  ] as const;

  return (
    <header className="flex flex-wrap items-center gap-2 border-b border-line bg-surface p-3 lg:sticky lg:top-0 lg:h-dvh lg:flex-col lg:flex-nowrap lg:items-stretch lg:gap-4 lg:border-r lg:border-b-0">
      <div className="flex min-w-0 items-center gap-2 max-lg:flex-1">
        <Link to="/orgs/$org" params={{ org }} className="shrink-0">
          <img src={mark} alt="Countersign" className="size-8" />
        </Link>
        <Select
          aria-label="Organization"
          className="max-w-64 border-line font-medium"
          options={Object.fromEntries([
            ...me.organizations.map(({ name, role }) => [name, role ? name : `${name} (public)`]),
            ...me.signInAgainFor.map((name) => [name, `${name} (sign in again)`]),
          ])}
          value={org}
          onChange={(next) => navigate({ to: "/orgs/$org", params: { org: next } })}
        />
      </div>
      <Palette />
      <nav aria-label="Main" className="flex sm:gap-1 max-lg:order-last max-lg:w-full lg:flex-1 lg:flex-col">
        {places
          .filter(({ shown }) => shown)
          .map(({ to, label, Icon, count }) => (
            <Link
              key={to}
              to={to}
              params={{ org }}
              activeOptions={{ exact: to === "/orgs/$org" }}
              data-status={isConnecting && label === "Connections" ? "active" : undefined}
              // On a phone there is no room for Home, so the logo links there.
              className={`${label === "Home" ? "max-sm:hidden" : ""} relative flex items-center rounded-md px-0.5 py-1.5 font-medium text-muted hover:bg-sunken data-[status=active]:bg-sunken data-[status=active]:text-ink max-sm:flex-auto max-sm:flex-col max-sm:text-[10px] sm:gap-2 sm:px-2`}
            >
              <Icon size={16} aria-hidden />
              {label}
              {count > 0 && (
                <span className="max-sm:absolute max-sm:-top-0.5 max-sm:left-1/2 max-sm:ml-2 sm:ml-auto">
                  <Badge tone="warn">{count}</Badge>
                </span>
              )}
            </Link>
          ))}
      </nav>
      <div className="flex items-center justify-between gap-2">
        <span className="truncate pl-2 text-muted max-sm:hidden" title={me.email}>
          {me.name}
        </span>
        <SignOut />
      </div>
    </header>
  );
}
