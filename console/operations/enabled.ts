import { useQuery } from "@tanstack/react-query";
import { client, fetchAll } from "../api.ts";
import { useOrg } from "../shell/org.ts";

/** Fetches all of a connection's enabled operations, to fill a picker. */
export function useEnabledOperations(connection: string) {
  const { org } = useOrg();
  return useQuery({
    queryKey: ["enabled operations", org, connection],
    queryFn: () => fetchAll((page) => client.operations.list({ org, connection, state: "enabled", ...page })),
  });
}
