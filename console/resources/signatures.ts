import { useQuery } from "@tanstack/react-query";
import { allOf, client, type Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";

export type SignatureRow = Outputs["signatures"]["list"]["items"][number];
export type Signature = Outputs["signatures"]["get"];

/** Every enabled operation and live function, for choosing among. */
export function useSignatures() {
  const { org } = useOrg();
  return useQuery({
    queryKey: ["signatures", org],
    queryFn: () => allOf((page) => client.signatures.list({ org, ...page })),
  });
}
