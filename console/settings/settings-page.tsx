import { useOrg } from "../shell/org.ts";
import { Page, useTabs } from "../ui/layout.tsx";
import { AccountTab, MyTokensTab } from "./account-tabs.tsx";
import { MembersTab } from "./members-tab.tsx";
import { OrganizationTab } from "./organization-tab.tsx";

export function SettingsPage() {
  const { may } = useOrg();
  const [tab, tabs] = useTabs({
    members: may("configure") && "Members",
    organization: may("configure") && "Organization",
    tokens: "My tokens",
    account: "Account",
  });
  return (
    <Page title="Settings">
      {tabs}
      {tab === "members" && <MembersTab />}
      {tab === "organization" && <OrganizationTab />}
      {tab === "tokens" && <MyTokensTab />}
      {tab === "account" && <AccountTab />}
    </Page>
  );
}
