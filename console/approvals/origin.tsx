import { Link } from "@tanstack/react-router";
import type { Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";

/** Says where in its run a write was asked for: at which stage, and through which function. */
export const describeOrigin = ({ stage, function: through }: Write): string =>
  [stage && `at stage ${stage}`, through && `through functions.${through}`].filter(Boolean).join(", ");

/** Links to the inbox, filtered to one run. An Approver can open this link, but not the run's own page. */
export function WritesOfRun({ runId, waiting, children }: { runId: string; waiting: boolean; children: string }) {
  const { org } = useOrg();
  return (
    <Link
      to="/orgs/$org/approvals"
      params={{ org }}
      search={{ runId, tab: waiting ? "pending" : "all" }}
      className="link"
    >
      {children}
    </Link>
  );
}
