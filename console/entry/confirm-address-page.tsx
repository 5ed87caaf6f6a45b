import { useQuery } from "@tanstack/react-query";
import { client } from "../api.ts";
import { Problem } from "../ui/notice.tsx";
import { EntryCard } from "./entry-card.tsx";

/** Confirms an email address. A visitor who is not signed in is sent to sign in first, and then returns here. */
export function ConfirmAddressPage() {
  const secret = location.hash.slice(1);
  const { data, error } = useQuery({
    queryKey: ["confirm address", secret],
    queryFn: () => client.address.confirm({ secret }),
    staleTime: "static",
  });
  if (!data && !error) return <EntryCard title="Confirming your address…" />;
  return (
    <EntryCard title={error ? "Your address was not confirmed" : "Your address is confirmed"}>
      <Problem error={error} />
      <a href="/" className="button button-primary">
        Go to the start
      </a>
    </EntryCard>
  );
}
