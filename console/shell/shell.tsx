import { useQuery } from "@tanstack/react-query";
import { Navigate, Outlet, useParams } from "@tanstack/react-router";
import { type ReactNode, useDeferredValue } from "react";
import { api } from "../api.ts";
import { NotFoundPage, SignInAgainPage } from "../entry/start-page.tsx";
import { Loaded, Loading } from "../ui/loaded.tsx";
import { Navigation } from "./navigation.tsx";
import { OrgContext, useOrg } from "./org.ts";
import { PausedBanner } from "./paused-banner.tsx";

export function Shell() {
  const { org } = useParams({ from: "/orgs/$org" });
  return (
    <Loaded query={useQuery(api.organizations.me.queryOptions())}>
      {(me) => {
        if (me.signInAgainFor.includes(org)) return <SignInAgainPage org={org} />;
        const organization = me.organizations.find(({ name }) => name === org);
        if (!organization) return <NotFoundPage />;
        return (
          <OrgContext key={org} value={{ org, me, may: (ability) => organization.abilities.includes(ability) }}>
            <div className="min-h-dvh lg:grid lg:grid-cols-[14rem_minmax(0,1fr)]">
              <Navigation />
              <main>
                {organization.paused && <PausedBanner />}
                <Outlet />
              </main>
            </div>
          </OrgContext>
        );
      }}
    </Loaded>
  );
}

/** Shows Home to an Admin, and redirects every other role to the page where its work begins. */
export function OrgStart({ home }: { home: ReactNode }) {
  const { org, may } = useOrg();
  // Home is fetched on first use. Rendering it as deferred work avoids a Suspense fallback, which React keeps for 300 ms.
  const deferredHome = useDeferredValue(home, <Loading />);
  const go = (to: "approvals" | "monitor" | "agents") => <Navigate to={`/orgs/$org/${to}`} params={{ org }} replace />;
  if (may("configure")) return deferredHome;
  if (may("decide")) return go("approvals");
  return go(may("audit") ? "monitor" : "agents");
}
