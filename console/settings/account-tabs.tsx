import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Tokens } from "../agents/tokens.tsx";
import { api, auth, client, pages, type Token } from "../api.ts";
import { NewPassword } from "../entry/entry-card.tsx";
import { useSignInMethods } from "../entry/methods.ts";
import { useOrg } from "../shell/org.ts";
import { Ask } from "../ui/dialog.tsx";
import { type FormValues, Radios, TextField } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { Notice } from "../ui/notice.tsx";
import { Fact, Facts } from "../ui/values.tsx";
import { TwoFactor } from "./two-factor.tsx";

const SCOPES = { use: "Use: call what members hold", admin: "Admin: also prepare connections, operations and drafts" };

export function MyTokensTab() {
  const { org, me } = useOrg();
  const [scope, setScope] = useState<keyof typeof SCOPES>("use");
  const [reach, setReach] = useState<"one" | "all">("one");
  const fields = (
    <>
      <Radios label="Scope" options={SCOPES} value={scope} onChange={setScope} />
      <Radios
        label="Where it acts"
        options={{ one: `Only in ${org}`, all: "In all my organizations" }}
        value={reach}
        onChange={setReach}
      />
    </>
  );
  const describe = (token: Token) =>
    `${token.resource ? `Signed in at ${token.resource}` : `Scope ${token.scope}`}, in ${token.orgId ? (me.organizations.find(({ id }) => id === token.orgId)?.name ?? "an organization that you left") : "all your organizations"}`;
  return (
    <Tokens
      about="For your own assistant or script. A token acts with your role, and can never approve or make anything live."
      query={useInfiniteQuery(api.tokens.list.infiniteOptions(pages({})))}
      issue={(options) => client.tokens.issue({ ...options, scope, org: reach === "one" ? org : undefined })}
      revoke={(tokenId) => client.tokens.revoke({ tokenId })}
      member={{ fields, describe }}
    />
  );
}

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
