import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, auth } from "../api.ts";
import { NewPassword } from "../entry/entry-card.tsx";
import { useSignInMethods } from "../entry/methods.ts";
import { useResetByMail } from "../entry/password-pages.tsx";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Ask } from "../ui/dialog.tsx";
import { type FormValues, TextField } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Fact, Facts } from "../ui/values.tsx";
import { TwoFactor } from "./two-factor.tsx";

function UnconfirmedAddress({ email }: { email: string }) {
  const send = useMutation(api.address.sendLink.mutationOptions());
  if (!useResetByMail()) return null;
  const button = (
    <Button busy={send.isPending} onClick={() => send.mutate(undefined)}>
      Mail me a link
    </Button>
  );
  return (
    <>
      <Notice tone="warn" action={button}>
        Your email address is not confirmed. Until it is, resetting your password by mail also turns two-factor codes
        off.
      </Notice>
      {send.isSuccess && <Notice tone="good">A link is on its way to {email}.</Notice>}
      <Problem error={send.error} />
    </>
  );
}

export function AccountTab() {
  const { me } = useOrg();
  const methods = useSignInMethods();
  const { sso, account } = methods.data ?? {};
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
        {changed && (
          <Notice tone="good">
            Your password is changed, and you are signed out everywhere else. Your tokens still work.
          </Notice>
        )}
        <Problem error={methods.error} />
        {account?.password && !account.addressProved && <UnconfirmedAddress email={me.email} />}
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
