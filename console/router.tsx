import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
  type RouteComponent,
} from "@tanstack/react-router";
import { ApprovalPage } from "./approvals/approval-page.tsx";
import { InboxPage } from "./approvals/inbox-page.tsx";
import { PlanPage } from "./approvals/plan-page.tsx";
import { ConfirmAddressPage } from "./entry/confirm-address-page.tsx";
import { ConsentPage } from "./entry/consent-page.tsx";
import { InvitationPage } from "./entry/invitation-page.tsx";
import { OAuthCallbackPage } from "./entry/oauth-callback-page.tsx";
import { ForgotPasswordPage, ResetPasswordPage } from "./entry/password-pages.tsx";
import { SetupPage } from "./entry/setup-page.tsx";
import { SignInPage } from "./entry/sign-in-page.tsx";
import { SsoPage } from "./entry/sso.tsx";
import { NotFoundPage, StartPage } from "./entry/start-page.tsx";
import { OrgStart, Shell } from "./shell/shell.tsx";
import { Loading } from "./ui/loaded.tsx";

const lazyPage = (name: keyof typeof import("./lazy-pages.ts")) =>
  lazyRouteComponent(() => import("./lazy-pages.ts"), name);
const HomePage = lazyPage("HomePage");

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
    outside("/confirm-address", ConfirmAddressPage),
    outside("/invitation", InvitationPage),
    outside("/oauth/callback", OAuthCallbackPage),
    org.addChildren([
      inside("/", () => <OrgStart home={<HomePage />} />),
      inside("/approvals", InboxPage),
      inside("/approvals/$writeId", ApprovalPage),
      inside("/approvals/plans/$runId", PlanPage),
      inside("/connections", lazyPage("ConnectionsPage")),
      inside("/new-connection", lazyPage("NewConnectionPage")),
      inside("/connections/$connection", lazyPage("ConnectionPage")),
      inside("/integrations", lazyPage("IntegrationsPage")),
      inside("/agents", lazyPage("AgentsPage")),
      inside("/agents/$agent", lazyPage("AgentPage")),
      inside("/agents/functions/$name", lazyPage("FunctionPage")),
      inside("/agents/scripts/new-script", lazyPage("NewScriptPage")),
      inside("/agents/scripts/$name", lazyPage("ScriptPage")),
      inside("/monitor", lazyPage("MonitorPage")),
      inside("/monitor/runs/$runId", lazyPage("RunPage")),
      inside("/settings", lazyPage("SettingsPage")),
    ]),
  ]),
  defaultPendingComponent: Loading,
  defaultPendingMinMs: 0,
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
