import type { ComponentType } from "react";
import { RunsTab } from "../runs/runs-tab.tsx";
import { useOrg } from "../shell/org.ts";
import { Page, useTabs } from "../ui/layout.tsx";
import { AccessTab } from "./access-tab.tsx";
import { LogTab } from "./log-tab.tsx";
import { MissingMethodsTab } from "./missing-methods-tab.tsx";
import { OverviewTab } from "./overview-tab.tsx";
import { ResourcesTab } from "./resources-tab.tsx";

export function MonitorPage() {
  const { may } = useOrg();
  const audits = may("audit");
  const screens: Record<string, { label: string | false; Tab: ComponentType; about: string }> = {
    overview: {
      label: audits && "Overview",
      Tab: OverviewTab,
      about: "What agents and members have called, what failed and why, and how long it took.",
    },
    log: {
      label: audits && "Log",
      Tab: LogTab,
      about:
        "Every call, including refused calls, and every change of configuration. The log holds no response bodies.",
    },
    runs: {
      label: "Runs",
      Tab: RunsTab,
      about: `${audits ? "Every run" : "Your own runs"} of an agent, code, a function or a script.`,
    },
    resources: {
      label: may("inspect") && "Resources",
      Tab: ResourcesTab,
      about: "Whether each live agent, function and script can be used, and if not, why.",
    },
    access: {
      label: audits && "Access",
      Tab: AccessTab,
      about:
        "For every operation: whether it is enabled, who can call it, how it is approved, and when it was last used.",
    },
    missing: {
      label: may("inspect") && "Missing methods",
      Tab: MissingMethodsTab,
      about:
        "Calls that agents made through a custom connection because the provider's built-in integration has no method for them.",
    },
  };
  const [tab = "", tabs] = useTabs(Object.fromEntries(Object.entries(screens).map(([key, { label }]) => [key, label])));
  const screen = screens[tab];
  return (
    <Page title="Monitor" about={screen?.about}>
      {tabs}
      {screen && <screen.Tab />}
    </Page>
  );
}
