import { useState } from "react";
import { auth } from "../api.ts";
import { NewPassword } from "../entry/entry-card.tsx";
import { useSignInMethods } from "../entry/methods.ts";
import { useOrg } from "../shell/org.ts";
import { Ask } from "../ui/dialog.tsx";
import { type FormValues, TextField } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { Notice } from "../ui/notice.tsx";
import { Fact, Facts } from "../ui/values.tsx";
import { TwoFactor } from "./two-factor.tsx";

export function AccountTab() {
  const { me } = useOrg();
  const { sso, account } = useSignInMethods().data ?? {};
  const [changed, setChanged] = useState(false);
  async function change(field: FormValues) {
    await auth("change-password", { currentPassword: field("current"), newPassword: field("password") });
    setChanged(true);
  }
  const changePassword = (
    <Ask label="Change password" title="Change your password" submit="Change password" run={change}>
      <TextField label="Current password" name="current" type="password" autoComplete="current-password" required />
      <NewPassword label="New password" />
    </Ask>
  );
  const ways = [account?.password && "A password", account?.sso && sso].filter(Boolean);
  return (
    <>
      <Section title="Your account" actions={account?.password && changePassword}>
        {changed && <Notice tone="good">Your password is changed, and you are signed out everywhere else.</Notice>}
        <Facts>
          <Fact name="Name">{me.name}</Fact>
          <Fact name="Email">{me.email}</Fact>
          {ways.length > 0 && <Fact name="Signs in with">{ways.join(", or ")}</Fact>}
        </Facts>
      </Section>
      {account?.password && <TwoFactor on={account.twoFactor} />}
    </>
  );
}
