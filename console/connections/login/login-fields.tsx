import type { KindScreens } from "../../kinds/screens.ts";
import { type FormValues, TextField } from "../../ui/fields.tsx";
import { Disclosure } from "../../ui/values.tsx";
import { CredentialFields, credentialFrom } from "./credential-fields.tsx";
import { TransportFields, transportFrom } from "./transport-fields.tsx";

interface AddressProps {
  kind: KindScreens;
  defaultValue?: string;
  onChange?: (address: string) => void;
}

export const AddressField = ({ kind: { address }, defaultValue, onChange }: AddressProps) => (
  <TextField
    label="Address"
    name="address"
    type={address?.overHttp ? "url" : "text"}
    required
    placeholder={address?.placeholder}
    hint={address?.hint}
    defaultValue={defaultValue}
    onChange={(event) => onChange?.(event.target.value)}
  />
);

export const loginFrom = (field: FormValues) => ({
  address: field("address"),
  credential: credentialFrom(field),
  ...transportFrom(field),
});

/** The fields for a new environment: address, credential, TLS and proxy. */
export const LoginFields = ({ kind }: { kind: KindScreens }) => (
  <>
    <AddressField kind={kind} />
    <CredentialFields kind={kind} />
    <Disclosure title={kind.address?.overHttp ? "Private CA, client certificate and proxy" : "TLS"}>
      <TransportFields overHttp={kind.address?.overHttp ?? false} />
    </Disclosure>
  </>
);
