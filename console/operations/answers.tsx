// The gate's three answers for one operation.

import { Link } from "@tanstack/react-router";
import type { Connection, OperationRow } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Badge, Status } from "../ui/badge.tsx";
import { counted } from "../ui/words.ts";

export function Enabled({ operation, connection }: { operation: OperationRow; connection: Connection }) {
  const { state, tested, unsupported, listed, changed, review } = operation;
  return (
    <span className="inline-flex flex-wrap gap-1">
      {unsupported ? (
        <Badge>Unsupported</Badge>
      ) : (
        <Status of={state === "enabled" && connection.disabled ? "connection_disabled" : state} />
      )}
      {state === "enabled" && !tested && <Status of="untested" />}
      {changed && <Badge tone="warn">Changed</Badge>}
      {review.length > 0 && <Badge tone="warn">{counted(review.length, "finding")}</Badge>}
      {!listed && <Badge tone="warn">No longer listed</Badge>}
    </span>
  );
}

export function OfferedTo({ operation: { offeredTo } }: { operation: OperationRow }) {
  const { org } = useOrg();
  if (offeredTo.length === 0) return <span className="text-muted">Nobody</span>;
  return (
    <span className="inline-flex flex-wrap gap-x-2">
      {offeredTo.map((agent) => (
        <Link key={agent} to="/orgs/$org/agents/$agent" params={{ org, agent }} className="link">
          <code>{agent}</code>
        </Link>
      ))}
    </span>
  );
}

export const Approved = ({ operation }: { operation: OperationRow }) =>
  operation.approval === "person" ? (
    <span className="whitespace-nowrap">By a person</span>
  ) : (
    <span className="whitespace-nowrap text-muted">Not required</span>
  );
