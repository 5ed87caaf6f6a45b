import { useInfiniteQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { api, client, pages, requireNew } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Status } from "../ui/badge.tsx";
import { Ask } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { Page } from "../ui/layout.tsx";
import { Empty, List } from "../ui/loaded.tsx";
import { Table } from "../ui/table.tsx";
import { counted } from "../ui/words.ts";
import { InstructionsField } from "./instructions-tab.tsx";

export const MEMBERS_ABOUT = "Built in: what members' own assistants may call.";

function NewAgent() {
  const { org } = useOrg();
  const navigate = useNavigate();
  async function create(field: (name: string) => string) {
    const agent = field("name");
    await requireNew(client.agents.get({ org, agent }), `An agent named ${agent}`);
    await client.agents.save({ org, agent, instructions: field("instructions"), resources: [] });
    await navigate({ to: "/orgs/$org/agents/$agent", params: { org, agent } });
  }
  return (
    <Ask label="New" buttonLook="primary" title="New agent" submit="Create agent" run={create}>
      <TextField
        label="Name"
        name="name"
        required
        pattern="[A-Za-z_$][\w$]*"
        placeholder="invoiceAgent"
        hint="Letters and digits, with no spaces. Approvers see it."
      />
      <InstructionsField />
    </Ask>
  );
}

export function AgentsPage() {
  const { org, may } = useOrg();
  const query = useInfiniteQuery(api.agents.list.infiniteOptions(pages({ org })));
  return (
    <Page
      title="Agents"
      about="Each holds only the operations that it was given, and works in any MCP client."
      actions={may("configure") && <NewAgent />}
    >
      <List query={query} empty={null}>
        {(agents) => (
          <>
            <Table<(typeof agents)[number]>
              rows={agents}
              keyOf={({ name }) => name}
              columns={{
                name: ({ name }) => (
                  <>
                    {may("inspect") ? (
                      <Link to="/orgs/$org/agents/$agent" params={{ org, agent: name }} className="link font-medium">
                        <code>{name}</code>
                      </Link>
                    ) : (
                      <code>{name}</code>
                    )}
                    {name === "members" && <p className="text-xs text-muted">{MEMBERS_ABOUT}</p>}
                  </>
                ),
                ...(may("inspect") && {
                  holds: ({ liveResourceCount = 0 }) => counted(liveResourceCount, "operation"),
                  version: ({ liveVersion, latestVersion }) => (
                    <>
                      {liveVersion ? `${liveVersion} is live` : "None is live"}{" "}
                      {latestVersion !== liveVersion && <Status of="draft" />}
                    </>
                  ),
                }),
              }}
            />
            {agents.length === 1 && may("configure") && (
              <Empty title="No agent of your own yet">
                Choose New, add the operations that its job needs, and make it live. Then give its token to an MCP
                client.
              </Empty>
            )}
          </>
        )}
      </List>
    </Page>
  );
}
