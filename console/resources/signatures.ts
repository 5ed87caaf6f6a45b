import { useQuery } from "@tanstack/react-query";
import { client, fetchAll, type Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";

export type SignatureRow = Outputs["signatures"]["list"]["items"][number];
export type Signature = Outputs["signatures"]["get"];

export const isWrite = (held: Pick<SignatureRow, "class"> | undefined): boolean => (held?.class ?? "read") !== "read";

/** Fetches every enabled operation and live function, to fill a picker. */
export function useSignatures() {
  const { org } = useOrg();
  return useQuery({
    queryKey: ["signatures", org],
    queryFn: () => fetchAll((page) => client.signatures.list({ org, ...page })),
  });
}
