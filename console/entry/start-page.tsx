import { useQuery } from "@tanstack/react-query";
import { Navigate } from "@tanstack/react-router";
import { api } from "../api.ts";
import { SignOut } from "../shell/navigation.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { EntryCard } from "./entry-card.tsx";

export function StartPage() {
  return (
    <Loaded query={useQuery(api.organizations.me.queryOptions())}>
      {({ email, organizations }) => {
        const first = organizations.find(({ role }) => role) ?? organizations[0];
        if (first) return <Navigate to="/orgs/$org" params={{ org: first.name }} replace />;
        return (
          <EntryCard
            title="You are in no organization"
            about={`Ask an Admin to invite ${email}, and open the link that they send.`}
          >
            <SignOut labelled />
          </EntryCard>
        );
      }}
    </Loaded>
  );
}

export const NotFoundPage = () => (
  <EntryCard
    title="Nothing here"
    about="This page does not exist, or it belongs to an organization that you are not a member of."
  >
    <div className="flex gap-2">
      <a href="/" className="button button-primary">
        Go to the start
      </a>
      <SignOut labelled />
    </div>
  </EntryCard>
);
