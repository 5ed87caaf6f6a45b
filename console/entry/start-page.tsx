import { useQuery } from "@tanstack/react-query";
import { Link, Navigate } from "@tanstack/react-router";
import { api } from "../api.ts";
import { SignOut } from "../shell/sign-out.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { EntryCard } from "./entry-card.tsx";

export function StartPage() {
  return (
    <Loaded query={useQuery(api.organizations.me.queryOptions())}>
      {({ email, organizations, signInAgainFor }) => {
        const first = organizations.find(({ role }) => role)?.name ?? signInAgainFor[0] ?? organizations[0]?.name;
        if (first) return <Navigate to="/orgs/$org" params={{ org: first }} replace />;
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

/** Links to the sign-in page, which then returns to the current page. */
export const SignInAgainLink = () => (
  <Link to="/sign-in" search={{ next: location.pathname + location.search }} className="button button-primary">
    Sign in again
  </Link>
);

export const SignInAgainPage = ({ org }: { org: string }) => (
  <EntryCard
    title={`Sign in again to open ${org}`}
    about={`You were removed from ${org} and later added again. This browser signed in before the removal, so you need to sign in again.`}
  >
    <div className="flex gap-2">
      <SignInAgainLink />
      <SignOut labelled />
    </div>
  </EntryCard>
);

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
