import { useMutation, useQuery } from "@tanstack/react-query";
import { auth, client, type Outputs } from "../api.ts";
import { inWords } from "../ui/badge.tsx";
import { Form, type FormValues, TextField } from "../ui/fields.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { ROLES } from "../ui/words.ts";
import { EntryCard, NewPassword, YourName } from "./entry-card.tsx";
import { useSignInMethods } from "./methods.ts";
import { PasswordForm } from "./password-form.tsx";
import { ForgottenHint } from "./password-pages.tsx";
import { Or, SsoButton } from "./sso.tsx";

function Offer({
  secret,
  offer: { organization, email, role, hasAccount },
}: {
  secret: string;
  offer: Outputs["invitations"]["inspect"];
}) {
  const sso = useSignInMethods().data?.sso;
  const enter = () => location.replace(`/orgs/${organization}`);
  const create = useMutation({
    async mutationFn(field: FormValues) {
      const password = field("password");
      await client.invitations.accept({ secret, name: field("name"), password });
      await auth("sign-in/email", { email, password });
      enter();
    },
  });
  return (
    <EntryCard
      title={`Join ${organization}`}
      about={`You are invited as ${inWords(role)}: ${ROLES[role].replace(/^./, (first) => first.toLowerCase())}.`}
    >
      {sso && <SsoButton name={sso} invitation={secret} mayReplacePassword={hasAccount} />}
      {sso && <Or />}
      {hasAccount ? (
        <PasswordForm
          email={email}
          submit="Join"
          hint={
            <>
              This address has an account here already.{" "}
              <ForgottenHint question="Forgotten its password, or never made it?" />
            </>
          }
          onSignedIn={() => client.invitations.accept({ secret }).then(enter)}
        />
      ) : (
        <Form submit="Join" state={create} onSubmit={create.mutate}>
          <TextField label="Email" value={email} autoComplete="username" readOnly />
          <YourName />
          <NewPassword />
        </Form>
      )}
    </EntryCard>
  );
}

export function InvitationPage() {
  const secret = location.hash.slice(1);
  // The invitation is fetched only once. Accepting uses up the link, so a refetch would report it as gone.
  const offer = useQuery({
    queryKey: ["invitation", secret],
    queryFn: () => client.invitations.inspect({ secret }),
    staleTime: "static",
  });
  if (offer.error) return <EntryCard title="This link does not work" about={offer.error.message} />;
  return <Loaded query={offer}>{(data) => <Offer secret={secret} offer={data} />}</Loaded>;
}
