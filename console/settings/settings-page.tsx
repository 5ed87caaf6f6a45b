import { useOrg } from "../shell/org.ts";
import { Page, useTabs } from "../ui/layout.tsx";
import { AccountTab } from "./account-tab.tsx";
import { ApprovalsTab } from "./approvals-tab.tsx";
import { MembersTab } from "./members-tab.tsx";
import { ModelTab } from "./model-tab.tsx";
import { MyTokensTab } from "./my-tokens-tab.tsx";
import { NotificationsTab } from "./notifications/notifications-tab.tsx";
import { OrganizationTab } from "./organization-tab.tsx";

export function SettingsPage() {
  const { may } = useOrg();
  const [tab, tabs] = useTabs({
    members: may("configure") && "Members",
    approvals: may("configure") && "Policy",
    organization: may("configure") && "Organization",
    model: may("configure") && "Model",
    notifications: may("decide") && "Notifications",
    tokens: "My tokens",
    account: "Account",
  });
  return (
    <Page title="Settings">
      {tabs}
      {tab === "members" && <MembersTab />}
      {tab === "approvals" && <ApprovalsTab />}
      {tab === "organization" && <OrganizationTab />}
      {tab === "model" && <ModelTab />}
      {tab === "notifications" && <NotificationsTab />}
      {tab === "tokens" && <MyTokensTab />}
      {tab === "account" && <AccountTab />}
    </Page>
  );
}
