// The pages that signing in and approving do not need. They form one bundle, which is fetched when the first of them is
// opened.
export { AgentPage } from "./agents/agent-page.tsx";
export { AgentsPage } from "./agents/agents-page.tsx";
export { ConnectionPage } from "./connections/connection-page.tsx";
export { ConnectionsPage } from "./connections/connections-page.tsx";
export { NewConnectionPage } from "./connections/new-connection-page.tsx";
export { FunctionPage } from "./functions/function-page.tsx";
export { HomePage } from "./home/home-page.tsx";
export { IntegrationsPage } from "./integrations/integrations-page.tsx";
export { MonitorPage } from "./monitor/monitor-page.tsx";
export { RunPage } from "./runs/run-page.tsx";
export { NewScriptPage, ScriptPage } from "./scripts/script-page.tsx";
export { SettingsPage } from "./settings/settings-page.tsx";
