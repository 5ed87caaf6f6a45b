import { useOrg } from "../shell/org.ts";
import { KeptTab } from "../ui/kept-tab.tsx";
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
      <KeptTab shown={tab === "members"}>
        <MembersTab />
      </KeptTab>
      <KeptTab shown={tab === "approvals"}>
        <ApprovalsTab />
      </KeptTab>
      <KeptTab shown={tab === "organization"}>
        <OrganizationTab />
      </KeptTab>
      <KeptTab shown={tab === "model"}>
        <ModelTab />
      </KeptTab>
      <KeptTab shown={tab === "notifications"}>
        <NotificationsTab />
      </KeptTab>
      <KeptTab shown={tab === "tokens"}>
        <MyTokensTab />
      </KeptTab>
      <KeptTab shown={tab === "account"}>
        <AccountTab />
      </KeptTab>
    </Page>
  );
}
