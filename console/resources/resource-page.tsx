import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { VerdictCard } from "../monitor/verdict.tsx";
import { useOrg } from "../shell/org.ts";
import { Page, useTabs } from "../ui/layout.tsx";
import { Notice } from "../ui/notice.tsx";
import { AREAS, type Area, type Resource } from "./areas.tsx";
import { DiscardDraft } from "./discard-draft.tsx";
import { MakeLive } from "./make-live.tsx";
import { VersionsTab } from "./versions-tab.tsx";

interface ResourcePageProps<Tab extends string> {
  area: Area;
  /** The resource's draft, or its live version if it has no draft. */
  resource: Resource;
  about?: string;
  actions?: ReactNode;
  /** The page's own tabs. The Versions tab is added after them. */
  tabs: Record<Tab, ReactNode>;
  children: (tab: Tab | "versions" | undefined) => ReactNode;
}

/** The frame that agents, functions and scripts share. */
export function ResourcePage<Tab extends string>(props: ResourcePageProps<Tab>) {
  const { area, resource, about = "", actions, tabs, children } = props;
  const { name, version, liveVersion, verdict, limitWarnings } = resource;
  const { org, may } = useOrg();
  const [tab, bar] = useTabs<Tab | "versions">({ ...tabs, versions: "Versions" });
  const label = area === "agents" ? "Apply & make live" : "Make live";
  const warnings = new Set([...(verdict?.warnings ?? []), ...limitWarnings]);
  return (
    <Page
      title={name}
      heading={<code>{name}</code>}
      about={`${about} ${liveVersion ? `Version ${liveVersion} is live.` : "No version is live yet."}`}
      actions={actions}
      parent={
        <Link to="/orgs/$org/agents" params={{ org }} search={{ tab: area }}>
          ← {AREAS[area]}
        </Link>
      }
    >
      {!resource.live && (
        <Notice
          tone="warn"
          action={
            may("configure") && (
              <div className="flex flex-wrap gap-2">
                <MakeLive of={{ area, name, version }} label={label} look="primary" />
                {liveVersion !== null && <DiscardDraft of={{ area, name, version }} />}
              </div>
            )
          }
        >
          You are looking at version {version}, a draft. It has no effect until it is made live.
        </Notice>
      )}
      {verdict && verdict.status !== "usable" && (
        <VerdictCard
          verdict={verdict}
          heading={<h2 className="font-semibold">Version {liveVersion}, which is live</h2>}
        />
      )}
      {[...warnings].map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      {bar}
      {children(tab)}
      {tab === "versions" && <VersionsTab area={area} resource={resource} />}
    </Page>
  );
}
