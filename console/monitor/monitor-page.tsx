import { RunsTab } from "../runs/runs-tab.tsx";
import { useOrg } from "../shell/org.ts";
import { Page, useTabs } from "../ui/layout.tsx";
import { LogTab } from "./log-tab.tsx";
import { MissingMethodsTab } from "./missing-methods-tab.tsx";
import { ResourcesTab } from "./resources-tab.tsx";

export function MonitorPage() {
  const { may } = useOrg();
  const audits = may("audit");
  const [tab, tabs] = useTabs({
    log: audits && "Log",
    runs: "Runs",
    resources: may("inspect") && "Resources",
    missing: may("inspect") && "Missing methods",
  });
  const about = {
    missing: "What agents did through a custom connection because the provider's built-in cannot.",
    resources: "Whether each live agent, function and script can be used, and if not, why.",
    log: "Every call, refused ones too, and every change of configuration. The log holds no response bodies.",
    runs: `${audits ? "Every run" : "Your own runs"} of code, a function or a script.`,
  };
  return (
    <Page title="Monitor" about={tab && about[tab]}>
      {tabs}
      {tab === "log" && <LogTab />}
      {tab === "runs" && <RunsTab />}
      {tab === "missing" && <MissingMethodsTab />}
      {tab === "resources" && <ResourcesTab />}
    </Page>
  );
}
