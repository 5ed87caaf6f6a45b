import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api.ts";
import { Loaded } from "../ui/loaded.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { EntryCard } from "./entry-card.tsx";
import { ownAddress, useSignInMethods } from "./methods.ts";
import { PasswordForm } from "./password-form.tsx";
import { ForgottenHint } from "./password-pages.tsx";
import { Or, SsoButton } from "./sso.tsx";

function SignIn({ sso, account }: NonNullable<ReturnType<typeof useSignInMethods>["data"]>) {
  const [next] = useUrlState("next");
  const again = useUrlState("again")[0] !== "";
  // As on arrival: the old session ends half-way through a sign-in with a code.
  const [known] = useState(again ? account : undefined);
  const byPassword = !sso || !known || known.password;
  return (
    <EntryCard
      title={again ? "Sign in again" : "Sign in"}
      about={again && "What you are about to do needs a recent sign-in."}
    >
      {sso && <SsoButton name={sso} next={next} again={again} />}
      {sso && byPassword && <Or />}
      {byPassword && (
        <PasswordForm
          email={known?.email}
          submit="Sign in"
          hint={<ForgottenHint />}
          onSignedIn={() => location.replace(ownAddress(next))}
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
        about="Open the set-up link that the server printed when it started. It makes the first Admin."
      />
    );
  }
  return <Loaded query={methods}>{(data) => <SignIn {...data} />}</Loaded>;
}
