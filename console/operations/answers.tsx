// The gate's three answers for one operation.

import type { Connection, OperationRow } from "../api.ts";
import { ReferenceLink } from "../resources/areas.tsx";
import { Badge, Status } from "../ui/badge.tsx";
import { counted } from "../ui/words.ts";

export function Enabled({ operation, connection }: { operation: OperationRow; connection: Connection }) {
  const { state, tested, unsupported, listed, changed, review, breaks } = operation;
  return (
    <span className="inline-flex flex-wrap gap-1">
      {unsupported ? (
        <Badge>Unsupported</Badge>
      ) : (
        <Status of={state === "enabled" && connection.disabled ? "connection_disabled" : state} />
      )}
      {state === "enabled" && !tested && <Status of="untested" />}
      {breaks.length > 0 && <Badge tone="bad">Contract break</Badge>}
      {changed && <Badge tone="warn">Changed</Badge>}
      {review.length > 0 && <Badge tone="warn">{counted(review.length, "finding")}</Badge>}
      {!listed && <Badge tone="warn">No longer listed</Badge>}
    </span>
  );
}

export function OfferedTo({ operation: { offeredTo } }: { operation: OperationRow }) {
  if (offeredTo.length === 0) return <span className="text-muted">Nobody</span>;
  return (
    <span className="inline-flex flex-wrap gap-x-2">
      {offeredTo.map((holder) => (
        <ReferenceLink key={holder} to={holder} />
      ))}
    </span>
  );
}

export function Approved({
  operation: { approval, alwaysAsk },
}: {
  operation: Pick<OperationRow, "approval"> & { alwaysAsk?: boolean };
}) {
  if (approval === "policy") return <Badge tone="warn">By the policy</Badge>;
  if (approval === "not_required") return <span className="whitespace-nowrap text-muted">Not required</span>;
  return <span className="whitespace-nowrap">{alwaysAsk ? "Always by a person" : "By a person"}</span>;
}
