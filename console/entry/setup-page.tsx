import { useMutation, useQuery } from "@tanstack/react-query";
import { Navigate } from "@tanstack/react-router";
import { api, auth, client } from "../api.ts";
import { Form, type FormValues, TextField } from "../ui/fields.tsx";
import { toSlug } from "../ui/words.ts";
import { EntryCard, NewPassword, YourName } from "./entry-card.tsx";

export function SetupPage() {
  const status = useQuery(api.setup.status.queryOptions());
  const setUp = useMutation({
    async mutationFn(field: FormValues) {
      const account = { email: field("email"), password: field("password") };
      await client.setup.complete({
        ...account,
        secret: location.hash.slice(1),
        name: field("name"),
        organization: toSlug(field("organization")),
      });
      await auth("sign-in/email", account);
      location.replace("/");
    },
  });

  if (status.data?.needed === false && setUp.isIdle) return <Navigate to="/" replace />;
  return (
    <EntryCard title="Set up Countersign" about="You will be the first Admin. Colleagues join later, by invitation.">
      <Form submit="Set up" state={setUp} onSubmit={setUp.mutate}>
        <YourName />
        <TextField label="Email" name="email" type="email" autoComplete="username" required />
        <NewPassword />
        <TextField
          label="Organization"
          name="organization"
          required
          placeholder="acme"
          hint="This name is used in links and in the API. For example, Acme GmbH becomes acme_gmbh."
        />
      </Form>
    </EntryCard>
  );
}
