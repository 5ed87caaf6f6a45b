import { useQuery } from "@tanstack/react-query";
import { Link, Navigate } from "@tanstack/react-router";
import { useState } from "react";
import { client } from "../api.ts";
import { Problem } from "../ui/notice.tsx";
import { EntryCard } from "./entry-card.tsx";

/** Where a system's sign-in sends the browser back to. Its code works once, so it is handed in once. */
export function OAuthCallbackPage() {
  const [query] = useState(location.search.slice(1));
  const { data, error } = useQuery({
    queryKey: ["sign-in", query],
    queryFn: () => client.connections.finishSignIn({ query }),
    staleTime: "static",
    enabled: ({ state }) => state.status === "pending",
  });
  if (data) return <Navigate to="/orgs/$org/connections/$connection" params={data} replace />;
  return (
    <EntryCard title={error ? "The connection is not signed in" : "Finishing the sign-in…"}>
      <Problem error={error} />
      {error && (
        <Link to="/" className="button">
          Back to Countersign
        </Link>
      )}
    </EntryCard>
  );
}
