import { useQuery } from "@tanstack/react-query";
import { allOf, client } from "../api.ts";
import { useOrg } from "../shell/org.ts";

/** All of a connection's enabled operations, for choosing among. */
export function useEnabledOperations(connection: string) {
  const { org } = useOrg();
  return useQuery({
    queryKey: ["enabled operations", org, connection],
    queryFn: () => allOf((page) => client.operations.list({ org, connection, state: "enabled", ...page })),
  });
}
