import { useMutation } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { api } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Form, TextField } from "../ui/fields.tsx";
import { Page } from "../ui/layout.tsx";
import { toSlug } from "../ui/words.ts";
import { AddressField, CredentialFields, credentialFrom } from "./credential-fields.tsx";

export function NewConnectionPage() {
  const { org } = useOrg();
  const navigate = useNavigate();
  const create = useMutation(
    api.connections.create.mutationOptions({
      onSuccess: ({ name }) =>
        navigate({ to: "/orgs/$org/connections/$connection", params: { org, connection: name } }),
    }),
  );
  return (
    <Page
      narrow
      title="New connection"
      about="An HTTP API. Nothing can be called until you enable an operation."
      parent={
        <Link to="/orgs/$org/connections" params={{ org }}>
          ← Connections
        </Link>
      }
    >
      <div className="card p-4">
        <Form
          submit="Create connection"
          state={create}
          onSubmit={(field) =>
            create.mutate({
              org,
              kind: "api",
              name: toSlug(field("name")),
              address: field("address"),
              credential: credentialFrom(field),
            })
          }
        >
          <TextField
            label="Name"
            name="name"
            required
            placeholder="finance"
            hint="Agents see it in front of each operation, as in finance.getInvoice."
          />
          <AddressField />
          <CredentialFields />
        </Form>
      </div>
    </Page>
  );
}
