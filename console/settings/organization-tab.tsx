import { useMutation, useQuery } from "@tanstack/react-query";
import { api, client, type Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Ask } from "../ui/dialog.tsx";
import { Form, TextArea, TextField } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { CodeBlock } from "../ui/values.tsx";
import { toSlug } from "../ui/words.ts";

const AGENTS_MD_ABOUT = "Every agent of this organization reads it. Say which connection serves which task.";

function Editable({
  organization: { name: org, agentsMd, public: isPublic },
}: {
  organization: Outputs["organizations"]["get"];
}) {
  const save = useMutation(api.organizations.update.mutationOptions());
  const flip = isPublic ? "Make private" : "Make public";
  async function create(field: (name: string) => string) {
    const { name } = await client.organizations.create({ name: toSlug(field("name")) });
    location.assign(`/orgs/${name}`);
  }
  return (
    <>
      <div className="card p-4">
        <Form
          submit="Save"
          state={save}
          onSubmit={(field) => save.mutate({ org, agentsMd: field("agentsMd") })}
          beside={
            save.isSuccess && (
              <span role="status" className="text-good">
                Saved
              </span>
            )
          }
        >
          <TextArea
            label="AGENTS.md"
            name="agentsMd"
            className="min-h-40 font-mono"
            defaultValue={agentsMd}
            hint={AGENTS_MD_ABOUT}
          />
        </Form>
      </div>
      <Section
        title={`${org} is ${isPublic ? "public" : "private"}`}
        about="Anyone with an account on this server can see a public organization's AGENTS.md and the names of its agents, and nothing else of it."
        actions={
          <Ask
            label={flip}
            title={`${flip}?`}
            submit={flip}
            run={() => client.organizations.update({ org, public: !isPublic })}
          >
            <p>
              {isPublic ? "Only members will see it." : "Check first that the AGENTS.md holds nothing confidential."}
            </p>
          </Ask>
        }
      />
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
  const { org, may } = useOrg();
  return (
    <Loaded query={useQuery(api.organizations.get.queryOptions({ input: { org } }))}>
      {(organization) =>
        may("configure") ? (
          <Editable organization={organization} />
        ) : (
          <Section title="AGENTS.md">
            <CodeBlock text={organization.agentsMd || "(empty)"} />
          </Section>
        )
      }
    </Loaded>
  );
}
