import { Link } from "@tanstack/react-router";
import { useOrg } from "../shell/org.ts";

export function ConnectionLink({ name }: { name: string }) {
  const { org } = useOrg();
  return (
    <Link to="/orgs/$org/connections/$connection" params={{ org, connection: name }} className="link font-medium">
      <code>{name}</code>
    </Link>
  );
}
