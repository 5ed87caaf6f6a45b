import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type Agent, client } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Badge, ClassBadge, Status } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { SectionHeader } from "../ui/layout.tsx";
import { Empty } from "../ui/loaded.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Table } from "../ui/table.tsx";
import { AddResources } from "./add-resources.tsx";

export function ResourcesTab({ agent }: { agent: Agent }) {
  const { org, me, may } = useOrg();
  const save = (resources: string[]) =>
    client.agents.save({ org, agent: agent.name, instructions: agent.instructions, resources });
  const remove = useMutation({ mutationFn: (name: string) => save(agent.resources.filter((other) => other !== name)) });

  function nameCell({ name, summary }: Agent["operations"][number]) {
    const [connection = "", operation] = name.split(".");
    return (
      <>
        <Link
          to="/orgs/$org/connections/$connection"
          params={{ org, connection }}
          search={{ tab: "operations", operation }}
          className="link font-medium"
        >
          <code>{name}</code>
        </Link>{" "}
        {agent.gains.includes(name) && <Badge tone="warn">Not live yet</Badge>}
        <p className="text-xs text-muted">{summary}</p>
      </>
    );
  }

  return (
    <>
      <SectionHeader
        title="Operations that it holds"
        about="It can call these and nothing else."
        actions={
          may("configure") && (
            <DialogButton label="Add resource">
              {(close) => <AddResources held={agent.resources} save={save} close={close} />}
            </DialogButton>
          )
        }
      />
      <Problem error={remove.error} />
      {agent.operations.length > me.listedTools && (
        <Notice tone="warn">
          MCP clients are offered only the first {me.listedTools} of these as tools. Consider one agent for each job.
        </Notice>
      )}
      {agent.operations.length === 0 ? (
        <Empty title="It holds nothing">
          Add the fewest operations that its job needs. Only enabled ones can be added.
        </Empty>
      ) : (
        <Table
          rows={agent.operations}
          keyOf={({ name }) => name}
          columns={{
            operation: nameCell,
            class: (held) => <ClassBadge of={held} />,
            status: ({ status }) => <Status of={status} />,
          }}
          actions={
            may("configure") &&
            (({ name }) => (
              <Button
                look="quiet"
                aria-label={`Remove ${name}`}
                disabled={remove.isPending}
                onClick={() => remove.mutate(name)}
              >
                Remove
              </Button>
            ))
          }
        />
      )}
      {agent.loses.length > 0 && (
        <p className="text-muted">
          Still held until this draft is live: <code>{agent.loses.join(", ")}</code>
        </p>
      )}
    </>
  );
}
