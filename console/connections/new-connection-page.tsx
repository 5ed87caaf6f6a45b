import { useMutation } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { api } from "../api.ts";
import { builtInKinds, customKinds, DEFAULT_KIND, kinds } from "../kinds/kinds.ts";
import { useOrg } from "../shell/org.ts";
import { Form, TextField } from "../ui/fields.tsx";
import { Page } from "../ui/layout.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { oneOf, toSlug } from "../ui/words.ts";
import { LoginFields, loginFrom } from "./login/login-fields.tsx";

export function NewConnectionPage() {
  const { org } = useOrg();
  const navigate = useNavigate();
  const [wanted, choose] = useUrlState("kind");

  const kind = oneOf(customKinds, wanted) ?? DEFAULT_KIND;
  const builtIns = new Intl.ListFormat("en-GB").format(builtInKinds.map((key) => kinds[key].label));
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
      about={
        <>
          Nothing can be called until you enable an operation. {builtIns} are under{" "}
          <Link to="/orgs/$org/integrations" params={{ org }} className="link">
            Integrations
          </Link>
          .
        </>
      }
      parent={
        <Link to="/orgs/$org/connections" params={{ org }}>
          ← Connections
        </Link>
      }
    >
      <fieldset className="grid gap-2 sm:grid-cols-2">
        <legend className="sr-only">Kind</legend>
        {customKinds.map((key) => (
          <label key={key} className="card flex cursor-pointer gap-3 p-3 has-checked:border-accent">
            <input
              type="radio"
              name="kind"
              className="mt-0.5 size-4 shrink-0"
              checked={key === kind}
              onChange={() => choose(key)}
            />
            <span>
              <span className="block font-medium">{kinds[key].label}</span>
              <span className="text-muted">{kinds[key].about}</span>
            </span>
          </label>
        ))}
      </fieldset>
      <div className="card p-4">
        <Form
          submit="Create connection"
          state={create}
          onSubmit={(field) =>
            create.mutate({
              org,
              kind,
              name: toSlug(field("name")),
              ...(kinds[kind].address && loginFrom(field)),
            })
          }
        >
          <TextField
            label="Name"
            name="name"
            required
            placeholder="finance"
            hint="Agents see this name in front of each operation, as in finance.getInvoice."
          />
          {kinds[kind].address && <LoginFields key={kind} kind={kinds[kind]} />}
        </Form>
      </div>
    </Page>
  );
}
