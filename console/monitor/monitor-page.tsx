import { RunsTab } from "../runs/runs-tab.tsx";
import { useOrg } from "../shell/org.ts";
import { Page, useTabs } from "../ui/layout.tsx";
import { LogTab } from "./log-tab.tsx";

export function MonitorPage() {
  const audits = useOrg().may("audit");
  const [tab, tabs] = useTabs({ log: audits && "Log", runs: "Runs" });
  const about = {
    log: "Every call, refused ones too, and every change of configuration. The log holds no response bodies.",
    runs: `${audits ? "Every run" : "Your own runs"} of code, a function or a script.`,
  };
  return (
    <Page title="Monitor" about={tab && about[tab]}>
      {tabs}
      {tab === "log" && <LogTab />}
      {tab === "runs" && <RunsTab />}
    </Page>
  );
}
