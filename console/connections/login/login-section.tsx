import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Connection, client } from "../../api.ts";
import { kinds } from "../../kinds/kinds.ts";
import { useOrg } from "../../shell/org.ts";
import { Status } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Ask, Dialog } from "../../ui/dialog.tsx";
import { EditForm } from "../../ui/edit.tsx";
import { Section } from "../../ui/layout.tsx";
import { Problem } from "../../ui/notice.tsx";
import { Fact, Facts } from "../../ui/values.tsx";
import { CREDENTIAL_TYPES } from "./credential-fields.tsx";
import { LoginEdits, type LoginProps } from "./edits.tsx";
import { LoginFields, loginFrom } from "./login-fields.tsx";
import { SignInOffers } from "./sign-in-offers.tsx";
import { TLS_MODES } from "./transport-fields.tsx";

/** Whether this login's credential needs a person to sign in through OAuth. */
export const usesSignIn = ({ credential }: LoginProps["login"]) =>
  credential?.type === "oauth2_authorization_code" || credential?.type === "oauth2_discovered";

export function LoginSection(props: LoginProps) {
  const { org, may } = useOrg();
  const { connection, environment, login } = props;
  const { address, credential, tls, proxy, fixedParameters, health } = login;
  const [status, reason] =
    environment === "live" ? [connection.status, connection.statusReason] : [health, login.healthReason];
  const named = { org, connection: connection.name };
  const signIn = useMutation(
    api.connections.beginSignIn.mutationOptions({ onSuccess: ({ url }) => location.assign(url) }),
  );
  const basePath = URL.parse(address)?.pathname === "/" && connection.discovery?.basePath;
  const names = credential?.name ?? credential?.names?.join(", ") ?? credential?.clientId;
  return (
    <Section
      title={environment === "live" ? "Live" : "Test"}
      actions={
        may("configure") &&
        usesSignIn(login) && (
          <Button
            look={health === "needs_sign_in" ? "primary" : "plain"}
            busy={signIn.isPending}
            onClick={() => signIn.mutate({ ...named, environment })}
          >
            {health === "needs_sign_in" ? "Sign in" : "Sign in again"}
          </Button>
        )
      }
    >
      <Problem error={signIn.error} />
      <Facts>
        <Fact name="Health">
          <Status of={status} />
          {reason && (
            <p className="mt-1">
              {reason} {status === "needs_sign_in" && "Its writes cannot be approved until someone signs in."}
            </p>
          )}
        </Fact>
        <Fact name="Address">
          <code>{address}</code>
          {basePath && (
            <span className="text-muted">
              , with the base path <code>{basePath}</code>
            </span>
          )}
        </Fact>
        <Fact name="Credential">
          {CREDENTIAL_TYPES[credential?.type ?? "none"]} {names && <code>({names})</code>}
        </Fact>
        {tls && (
          <Fact name="TLS">
            {[
              tls.mode && TLS_MODES[tls.mode],
              tls.ca && "With a private CA",
              tls.certificate && "With a client certificate",
            ]
              .filter(Boolean)
              .join(". ")}
          </Fact>
        )}
        {proxy && (
          <Fact name="Proxy">
            <code>{proxy}</code>
          </Fact>
        )}
        {fixedParameters.map(({ in: place, name, value }) => (
          <Fact key={`${place} ${name}`} name={`Fixed ${place}`}>
            <code>
              {name}: {value}
            </code>
          </Fact>
        ))}
      </Facts>
      <SignInOffers {...props} />
      {may("configure") && (
        <div className="flex flex-wrap gap-2">
          <LoginEdits
            {...props}
            needsSignIn={usesSignIn(login) && health === "needs_sign_in"}
            kind={kinds[connection.kind]}
          />
          {environment === "test" && (
            <Ask
              label="Remove"
              buttonLook="danger"
              title="Remove the Test environment?"
              submit="Remove"
              look="danger"
              run={() => client.connections.update({ ...named, test: null })}
            >
              <p>The Test environment's credential will be erased, and its waiting writes will be cancelled.</p>
            </Ask>
          )}
        </div>
      )}
    </Section>
  );
}

/**
 * Offers to add a Test environment. If a colleague adds one meanwhile, the dialog stays open so that the refusal can be
 * read.
 */
export function AddTest({ connection: { name, kind, test } }: { connection: Connection }) {
  const { org } = useOrg();
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      {!test && (
        <Section
          title="Test"
          about="A second address and credential, such as a sandbox. Send previews and proofs there to leave your real data untouched."
          actions={<Button onClick={() => setOpen(true)}>Add a Test environment</Button>}
        />
      )}
      {isOpen && (
        <Dialog title="Add a Test environment" onClose={close}>
          <EditForm
            submit="Add"
            close={close}
            current={{ "test.address": test?.address ?? null }}
            save={(field, { seen }) =>
              client.connections.update({ org, connection: name, test: loginFrom(field), seen })
            }
          >
            {() => <LoginFields kind={kinds[kind]} />}
          </EditForm>
        </Dialog>
      )}
    </>
  );
}
