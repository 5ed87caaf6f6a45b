import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { auth } from "../api.ts";
import { Button } from "../ui/button.tsx";
import { Form, type FormValues, TextField } from "../ui/fields.tsx";

interface PasswordFormProps {
  /** Set when a particular person must sign in. The email field is then read-only. */
  email?: string | undefined;
  hint: ReactNode;
  submit: string;
  onSignedIn: () => Promise<void> | void;
}

/** Asks for the password, and then for a two-factor code if the account has them on. */
export function PasswordForm({ email, hint, submit, onSignedIn }: PasswordFormProps) {
  const [needsCode, setNeedsCode] = useState(false);
  const signIn = useMutation({
    async mutationFn(field: FormValues) {
      const { twoFactorRedirect } = await (needsCode
        ? auth("two-factor/verify", { code: field("code") })
        : auth("sign-in/email", { email: field("email"), password: field("password") }));
      if (twoFactorRedirect) setNeedsCode(true);
      else await onSignedIn();
    },
  });
  function startAgain() {
    signIn.reset();
    setNeedsCode(false);
  }

  if (needsCode) {
    const back = <Button onClick={startAgain}>Start again</Button>;
    return (
      <Form key="code" submit={submit} state={signIn} onSubmit={signIn.mutate} beside={back}>
        <TextField
          label="Code"
          name="code"
          autoComplete="one-time-code"
          required
          autoFocus
          maxLength={100}
          hint="The six digits from your authenticator app, or one of your backup codes. If you have lost both, ask the person who runs this server to turn off two-factor codes for you."
        />
      </Form>
    );
  }
  return (
    <Form submit={submit} state={signIn} onSubmit={signIn.mutate}>
      <TextField
        label="Email"
        name="email"
        type="email"
        autoComplete="username"
        required
        defaultValue={email}
        readOnly={email !== undefined}
      />
      <TextField
        label="Password"
        name="password"
        type="password"
        autoComplete="current-password"
        required
        hint={hint}
      />
    </Form>
  );
}
