import { useQuery } from "@tanstack/react-query";
import { client, type OperationRow } from "../api.ts";
import { useOrg } from "../shell/org.ts";

/** All of a connection's enabled operations, for choosing among. */
export function useEnabledOperations(connection: string) {
  const { org } = useOrg();
  return useQuery({
    queryKey: ["enabled operations", org, connection],
    async queryFn() {
      const all: OperationRow[] = [];
      let cursor: string | undefined;
      do {
        const page = await client.operations.list({ org, connection, state: "enabled", limit: 1000, cursor });
        all.push(...page.items);
        cursor = page.nextCursor ?? undefined;
      } while (cursor);
      return all;
    },
  });
}
