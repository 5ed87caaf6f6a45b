import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useOrg } from "../shell/org.ts";

export function WriteLink({
  writeId,
  className = "button",
  children,
}: {
  writeId: string;
  className?: string;
  children: ReactNode;
}) {
  const { org } = useOrg();
  return (
    <Link to="/orgs/$org/approvals/$writeId" params={{ org, writeId }} className={className}>
      {children}
    </Link>
  );
}
