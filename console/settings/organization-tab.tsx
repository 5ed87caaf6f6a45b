import { useQuery } from "@tanstack/react-query";
import { api, client, type Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Ask } from "../ui/dialog.tsx";
import { type FormValues, TextField } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { toSlug } from "../ui/words.ts";
import { WriteRetention } from "./write-retention.tsx";

function Editable({
  organization: { name: org, public: isPublic },
}: {
  organization: Outputs["organizations"]["get"];
}) {
  const flip = isPublic ? "Make private" : "Make public";
  async function create(field: FormValues) {
    const { name } = await client.organizations.create({ name: toSlug(field("name")) });
    location.assign(`/orgs/${name}`);
  }
  return (
    <>
      <Section
        title={`${org} is ${isPublic ? "public" : "private"}`}
        about="Anyone with an account on this server can see a public organization's AGENTS.md and the names of its agents, but nothing else."
        actions={
          <Ask
            label={flip}
            title={`${flip}?`}
            submit={flip}
            run={() => client.organizations.update({ org, public: !isPublic })}
          >
            <p>
              {isPublic
                ? "Only members will see this organization."
                : "Check first that the AGENTS.md holds nothing confidential."}
            </p>
          </Ask>
        }
      />
      <WriteRetention />
      <Section
        title="Another organization"
        about="Organizations share nothing: each has its own members, connections, agents and log."
        actions={
          <Ask label="New organization" title="New organization" submit="Create" run={create}>
            <TextField label="Name" name="name" required hint="You will be its Admin." />
          </Ask>
        }
      />
    </>
  );
}

export function OrganizationTab() {
  const { org } = useOrg();
  return (
    <Loaded query={useQuery(api.organizations.get.queryOptions({ input: { org } }))}>
      {(organization) => <Editable organization={organization} />}
    </Loaded>
  );
}
