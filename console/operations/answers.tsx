// Shows the gate's three answers for one operation: whether it is enabled, who it is offered to, and how it is
// approved.

import type { OperationRow } from "../api.ts";
import { ReferenceLink } from "../resources/areas.tsx";
import { Badge, Status } from "../ui/badge.tsx";
import { counted } from "../ui/words.ts";
import { RelaxedBadge } from "./body-check.tsx";

export function Enabled({ operation }: { operation: OperationRow }) {
  const { state, status, tested, listed, changed, review, breaks } = operation;
  const findings = review.filter(({ code }) => code !== "missing_privilege" && code !== "lost_privilege");
  return (
    <span className="inline-flex flex-wrap gap-1">
      <Status of={status} />
      {state === "enabled" && !tested && <Status of="untested" />}
      {findings.length < review.length && <Badge tone="warn">Needs a GRANT</Badge>}
      {breaks.length > 0 && <Badge tone="bad">Contract break</Badge>}
      {changed && <Badge tone="warn">Changed</Badge>}
      {findings.length > 0 && <Badge tone="warn">{counted(findings.length, "finding")}</Badge>}
      <RelaxedBadge of={operation} />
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
  operation: { approval, policyFor, alwaysAsk },
}: {
  operation: Pick<OperationRow, "approval" | "policyFor"> & { alwaysAsk?: boolean };
}) {
  if (policyFor)
    return (
      <span>
        <Badge tone="warn">By the policy</Badge>{" "}
        <span className="text-xs text-muted wrap-anywhere">
          only for {policyFor.join(", ")}
          {approval === "mixed" && ". By a person for the others."}
        </span>
      </span>
    );
  if (approval === "policy") return <Badge tone="warn">By the policy</Badge>;
  if (approval === "not_required") return <span className="whitespace-nowrap text-muted">Not required</span>;
  return <span className="whitespace-nowrap">{alwaysAsk ? "Always by a person" : "By a person"}</span>;
}
