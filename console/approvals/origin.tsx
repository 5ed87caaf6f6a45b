import { Link } from "@tanstack/react-router";
import type { Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";

/** Where in its run a write was asked for. */
export const placeOf = ({ stage, function: through }: Write): string =>
  [stage && `at stage ${stage}`, through && `through functions.${through}`].filter(Boolean).join(", ");

/** Open to an Approver, who cannot see the run itself. */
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
