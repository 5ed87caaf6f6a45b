import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api.ts";
import { Copyable } from "../ui/copy.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Notice } from "../ui/notice.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { EntryCard } from "./entry-card.tsx";
import { sameOriginUrl, useSignInMethods } from "./methods.ts";
import { PasswordForm } from "./password-form.tsx";
import { ForgottenHint } from "./password-pages.tsx";
import { Or, SsoButton } from "./sso.tsx";

const NoPassword = ({ email, next }: { email: string; next: string }) => (
  <>
    <p>
      Ask the person who runs this server to set a password for you with this command. The command also signs you out
      everywhere and revokes your tokens.
    </p>
    <Copyable label="The command" text={`countersign user password --email ${email}`} />
    <p>Until then, a colleague who has a password can approve in your place.</p>
    <a href={sameOriginUrl(next)} className="button">
      Back
    </a>
  </>
);

function SignIn({ sso, account }: NonNullable<ReturnType<typeof useSignInMethods>["data"]>) {
  const [next] = useUrlState("next");
  const [asked] = useUrlState("again");
  const again = asked !== "";
  // The account is remembered from page load, because the old session ends halfway through a two-factor sign-in.
  const [known] = useState(again ? account : undefined);
  const byPassword = !sso || !known || known.password;
  const bySso = !(known && asked === "password") && sso;
  return (
    <EntryCard
      title={again ? "Sign in again" : "Sign in"}
      about={again && "What you are about to do needs a recent sign-in."}
    >
      {bySso && <SsoButton name={bySso} next={next} again={again} mayReplacePassword={!known?.sso} />}
      {bySso && byPassword && <Or />}
      {sso && !bySso && (
        <Notice tone="warn">
          {sso} does not say when you last signed in there, so Countersign cannot count it as a recent sign-in.{" "}
          {byPassword
            ? "Type your Countersign password."
            : "You need a Countersign password, but your account has none."}
        </Notice>
      )}
      {known && !bySso && !byPassword && <NoPassword email={known.email} next={next} />}
      {byPassword && (
        <PasswordForm
          email={known?.email}
          submit="Sign in"
          hint={<ForgottenHint />}
          onSignedIn={() => location.replace(sameOriginUrl(next))}
        />
      )}
    </EntryCard>
  );
}

export function SignInPage() {
  const setup = useQuery(api.setup.status.queryOptions());
  const methods = useSignInMethods();
  if (setup.data?.needed) {
    return (
      <EntryCard
        title="Nobody has an account yet"
        about="Open the set-up link that the server printed when it started. That link creates the first Admin."
      />
    );
  }
  return <Loaded query={methods}>{(data) => <SignIn {...data} />}</Loaded>;
}
