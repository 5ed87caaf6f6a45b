import { useQuery } from "@tanstack/react-query";
import { client, type Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";

export type SignatureRow = Outputs["signatures"]["list"]["items"][number];
export type Signature = Outputs["signatures"]["get"];

/** Every enabled operation and live function, for choosing among. */
export function useSignatures() {
  const { org } = useOrg();
  return useQuery({
    queryKey: ["signatures", org],
    async queryFn() {
      const all: SignatureRow[] = [];
      for (let cursor: string | null | undefined; cursor !== null; ) {
        const page: Outputs["signatures"]["list"] = await client.signatures.list({ org, limit: 1000, cursor });
        all.push(...page.items);
        cursor = page.nextCursor;
      }
      return all;
    },
  });
}
