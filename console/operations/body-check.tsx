import { type Connection, client, type Operation } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Badge } from "../ui/badge.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";

export const RelaxedBadge = ({ of: { bodyCheck } }: { of: Pick<Operation, "bodyCheck"> }) =>
  bodyCheck === "relaxed" && <Badge tone="warn">Body check relaxed</Badge>;

/** Says whether an operation's body is checked against its description, and lets an Admin change that. */
export function BodyCheck({ connection, operation }: { connection: Connection; operation: Operation }) {
  const { org, may } = useOrg();
  const { name, version } = operation;
  const set = (bodyCheck: Operation["bodyCheck"]) =>
    client.operations.classify({ org, connection: connection.name, operation: name, version, bodyCheck });
  const isRelaxed = operation.bodyCheck === "relaxed";
  const change = isRelaxed ? (
    <Ask
      key="strict"
      label="Check the body again"
      title={`Check the body of ${name} again?`}
      submit="Make it strict"
      run={() => set("strict")}
    >
      <p>A body must meet the description again. Waiting writes whose body does not will be cancelled.</p>
    </Ask>
  ) : (
    <Ask
      key="relaxed"
      label="Relax the body check"
      title={`Relax the body check of ${name}?`}
      submit="Relax"
      look="danger"
      run={() => set("relaxed")}
    >
      <p>
        Do this if the description refuses a body that the system accepts. Every holder can then send any body, with
        fields and values that the description does not allow.
      </p>
      <p>Parameters are still checked, a grant's limits still bind, and the change is logged.</p>
      {operation.approval !== "person" && (
        <Notice tone="warn">
          {operation.class === "read"
            ? "A read is sent without approval. Relax it only if no body can make it change anything."
            : "The policy approves some of these writes, so no person may see such a body before it is sent."}
        </Notice>
      )}
    </Ask>
  );
  return (
    <div className="flex flex-wrap items-center justify-between gap-2">
      <span>{isRelaxed ? "Relaxed: any body is sent" : "Strict: it must meet the description"}</span>
      {may("configure") && change}
    </div>
  );
}
