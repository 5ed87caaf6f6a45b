import { useMutation, useQuery } from "@tanstack/react-query";
import { api, auth } from "../api.ts";
import { Form, TextField } from "../ui/fields.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { EntryCard } from "./entry-card.tsx";

/** Anyone can write a link to this page, so it leads on only to our own. */
function ownAddress(next: string): string {
  const url = URL.canParse(next, location.origin) ? new URL(next, location.origin) : undefined;
  return url?.origin === location.origin ? url.href : "/";
}

export function SignInPage() {
  const [next] = useUrlState("next");
  const setup = useQuery(api.setup.status.queryOptions());
  const signIn = useMutation({
    mutationFn: (body: object) => auth("sign-in/email", body),
    onSuccess: () => location.replace(ownAddress(next)),
  });

  if (setup.data?.needed) {
    return (
      <EntryCard
        title="Nobody has an account yet"
        about="Open the set-up link that the server printed when it started. It makes the first Admin."
      />
    );
  }
  return (
    <EntryCard title="Sign in">
      <Form
        submit="Sign in"
        state={signIn}
        onSubmit={(field) => signIn.mutate({ email: field("email"), password: field("password") })}
      >
        <TextField label="Email" name="email" type="email" autoComplete="username" required />
        <TextField
          label="Password"
          name="password"
          type="password"
          autoComplete="current-password"
          required
          hint="Forgotten it? Whoever runs this server can set a new one."
        />
      </Form>
    </EntryCard>
  );
}
