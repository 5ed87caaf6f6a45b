import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

import { useOrg } from "../shell/org.ts";

export function RunLink({ runId, children = <code>{runId}</code> }: { runId: string; children?: ReactNode }) {
  const { org } = useOrg();
  return (
    <Link to="/orgs/$org/monitor/runs/$runId" params={{ org, runId }} className="link">
      {children}
    </Link>
  );
}
