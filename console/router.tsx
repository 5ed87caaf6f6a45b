import { createRootRoute, createRoute, createRouter, type RouteComponent } from "@tanstack/react-router";
import { AgentPage } from "./agents/agent-page.tsx";
import { AgentsPage } from "./agents/agents-page.tsx";
import { ApprovalPage } from "./approvals/approval-page.tsx";
import { InboxPage } from "./approvals/inbox-page.tsx";
import { ConnectionPage } from "./connections/connection-page.tsx";
import { ConnectionsPage } from "./connections/connections-page.tsx";
import { NewConnectionPage } from "./connections/new-connection-page.tsx";
import { ConsentPage } from "./entry/consent-page.tsx";
import { InvitationPage } from "./entry/invitation-page.tsx";
import { OAuthCallbackPage } from "./entry/oauth-callback-page.tsx";
import { ForgotPasswordPage, ResetPasswordPage } from "./entry/password-pages.tsx";
import { SetupPage } from "./entry/setup-page.tsx";
import { SignInPage } from "./entry/sign-in-page.tsx";
import { SsoPage } from "./entry/sso.tsx";
import { NotFoundPage, StartPage } from "./entry/start-page.tsx";
import { FunctionPage } from "./functions/function-page.tsx";
import { IntegrationsPage } from "./integrations/integrations-page.tsx";
import { MonitorPage } from "./monitor/monitor-page.tsx";
import { RunPage } from "./runs/run-page.tsx";
import { NewScriptPage, ScriptPage } from "./scripts/script-page.tsx";
import { SettingsPage } from "./settings/settings-page.tsx";
import { OrgStart, Shell } from "./shell/shell.tsx";

const root = createRootRoute({
  validateSearch: (search): Partial<Record<string, string>> =>
    Object.fromEntries(Object.entries(search).map(([key, value]) => [key, String(value ?? "")])),
});
const outside = <Path extends string>(path: Path, component: RouteComponent) =>
  createRoute({ getParentRoute: () => root, path, component });

const org = outside("/orgs/$org", Shell);
const inside = <Path extends string>(path: Path, component: RouteComponent) =>
  createRoute({ getParentRoute: () => org, path, component });

export const router = createRouter({
  routeTree: root.addChildren([
    outside("/", StartPage),
    outside("/setup", SetupPage),
    outside("/sign-in", SignInPage),
    outside("/sign-in/sso", SsoPage),
    outside("/oauth/authorize", ConsentPage),
    outside("/forgot-password", ForgotPasswordPage),
    outside("/reset-password", ResetPasswordPage),
    outside("/invitation", InvitationPage),
    outside("/oauth/callback", OAuthCallbackPage),
    org.addChildren([
      inside("/", OrgStart),
      inside("/approvals", InboxPage),
      inside("/approvals/$writeId", ApprovalPage),
      inside("/connections", ConnectionsPage),
      inside("/new-connection", NewConnectionPage),
      inside("/connections/$connection", ConnectionPage),
      inside("/integrations", IntegrationsPage),
      inside("/agents", AgentsPage),
      inside("/agents/$agent", AgentPage),
      inside("/agents/functions/$name", FunctionPage),
      inside("/agents/scripts/new-script", NewScriptPage),
      inside("/agents/scripts/$name", ScriptPage),
      inside("/monitor", MonitorPage),
      inside("/monitor/runs/$runId", RunPage),
      inside("/settings", SettingsPage),
    ]),
  ]),
  notFoundMode: "root",
  defaultNotFoundComponent: NotFoundPage,
  // Every value in our URLs is text, so "007" must not come back as the number 7.
  parseSearch: (text) => Object.fromEntries(new URLSearchParams(text)),
  stringifySearch: (search) =>
    `?${new URLSearchParams(Object.entries(search).filter(([, value]) => value))}`.replace(/^\?$/, ""),
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
