import { useQuery } from "@tanstack/react-query";
import { Link, Navigate } from "@tanstack/react-router";
import { useState } from "react";
import { client } from "../api.ts";
import { Problem } from "../ui/notice.tsx";
import { EntryCard } from "./entry-card.tsx";

/** The page that an outside system's OAuth sign-in redirects to. The code works only once, so it is sent only once. */
export function OAuthCallbackPage() {
  const [query] = useState(location.search.slice(1));
  const { data, error } = useQuery({
    queryKey: ["sign-in", query],
    queryFn: () => client.connections.finishSignIn({ query }),
    staleTime: "static",
    enabled: ({ state }) => state.status === "pending",
  });
  if (data)
    return (
      <Navigate
        to="/orgs/$org/connections/$connection"
        params={{ org: data.org, connection: data.connection }}
        replace
      />
    );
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
