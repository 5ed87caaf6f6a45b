import { Link } from "@tanstack/react-router";
import { useOrg } from "../shell/org.ts";

/** Links to the page on which a run's pending writes are approved. */
export function ReviewLink({ runId, className }: { runId: string; className: string }) {
  const { org } = useOrg();
  return (
    <Link to="/orgs/$org/approvals" params={{ org }} search={{ runId, tab: "pending" }} className={className}>
      Review and approve
    </Link>
  );
}
