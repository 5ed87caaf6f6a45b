import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { api, errorCodeOf } from "../api.ts";
import { Form, TextField } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";
import { EntryCard, NewPassword } from "./entry-card.tsx";

const ASK_THE_OPERATOR = "The person who runs this server can set a new password for you.";

export const useResetByMail = () => useQuery(api.passwordResets.status.queryOptions()).data?.available;

const LinkTo = ({ to, children }: { to: "/sign-in" | "/forgot-password"; children: string }) => (
  <Link to={to} className="underline">
    {children}
  </Link>
);

export const ForgottenHint = ({ question = "Forgotten it?" }: { question?: string }) =>
  useResetByMail() ? <LinkTo to="/forgot-password">{question}</LinkTo> : `${question} ${ASK_THE_OPERATOR}`;

export function ForgotPasswordPage() {
  const available = useResetByMail();
  const request = useMutation(api.passwordResets.request.mutationOptions());
  const back = <LinkTo to="/sign-in">Back to sign-in</LinkTo>;
  const title = "Forgotten your password?";
  if (available === false) {
    return (
      <EntryCard title={title} about={`This server sends no mail. ${ASK_THE_OPERATOR}`}>
        {back}
      </EntryCard>
    );
  }
  if (request.isSuccess) {
    const about = `If ${request.variables.email} has an account with a password here, we have sent a link to that address.`;
    return (
      <EntryCard title="Check your mail" about={about}>
        {back}
      </EntryCard>
    );
  }
  return (
    <EntryCard title={title} about="We will email you a link for choosing a new password.">
      <Form
        submit="Send the link"
        state={request}
        onSubmit={(field) => request.mutate({ email: field("email") })}
        beside={<span className="ml-auto">{back}</span>}
      >
        <TextField label="Email" name="email" type="email" autoComplete="username" required />
      </Form>
    </EntryCard>
  );
}

export function ResetPasswordPage() {
  const complete = useMutation(api.passwordResets.complete.mutationOptions());
  if (errorCodeOf(complete.error) === "not_found") {
    return (
      <EntryCard title="This link does not work" about="The link has already been used, or has expired.">
        <LinkTo to="/forgot-password">Ask for a new link</LinkTo>
      </EntryCard>
    );
  }
  if (complete.isSuccess) {
    return (
      <EntryCard title="Your password is changed" about="You are signed out everywhere, and your tokens are revoked.">
        {complete.data.twoFactorRemoved && (
          <Notice tone="warn">
            Two-factor codes are off, because they were set up before this address was confirmed. Turn them on again
            under Settings → Account.
          </Notice>
        )}
        <LinkTo to="/sign-in">Sign in</LinkTo>
      </EntryCard>
    );
  }
  return (
    <EntryCard
      title="Choose a new password"
      about="This also signs you out everywhere, revokes your tokens and cancels the waiting writes that you asked for."
    >
      <Form
        submit="Set the password"
        state={complete}
        onSubmit={(field) => complete.mutate({ secret: location.hash.slice(1), password: field("password") })}
      >
        <NewPassword label="New password" />
      </Form>
    </EntryCard>
  );
}
