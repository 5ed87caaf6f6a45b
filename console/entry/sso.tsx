// Single sign-on redirects to the provider and back. Meanwhile, this tab's session storage holds the page to return to.
import { useMutation, useQuery } from "@tanstack/react-query";
import { auth, client } from "../api.ts";
import { Button } from "../ui/button.tsx";
import { Problem } from "../ui/notice.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { EntryCard } from "./entry-card.tsx";
import { fetchMethods, sameOriginUrl } from "./methods.ts";

const STORAGE_KEY = "single sign-on";

interface SsoButtonProps {
  name: string;
  next?: string;
  again?: boolean;
  /** Whether this could be the first single sign-on of an account that has a password. */
  mayReplacePassword: boolean;
  /** The secret of an invitation, which is accepted on return. */
  invitation?: string;
}

export function SsoButton({ name, next = "", again, invitation, mayReplacePassword }: SsoButtonProps) {
  const start = useMutation({
    async mutationFn() {
      const { url } = await auth("sign-in/sso", { again, invitation });
      const from = location.href;
      sessionStorage.setItem(
        STORAGE_KEY,
        String(new URLSearchParams({ next, invitation: invitation ?? "", from, again: again ? "1" : "" })),
      );
      location.assign(String(url));
    },
  });
  return (
    <>
      <Button className="w-full" busy={start.isPending} onClick={() => start.mutate()}>
        Continue with {name}
      </Button>
      <Problem error={start.error} />
      {mayReplacePassword && (
        <p className="text-xs text-muted">
          If you have a password here and have never used {name}, continuing removes your password and revokes your
          tokens.
        </p>
      )}
    </>
  );
}

export const Or = () => (
  <p className="flex items-center gap-3 text-xs text-muted before:h-px before:flex-1 before:bg-line after:h-px after:flex-1 after:bg-line">
    or
  </p>
);

const EXPIRED = "This sign-in took too long, or was started in another browser or at another address. Try again.";

/** Messages by error code. Anyone can craft a link to this page, so it shows only our own sentences. */
const REASONS = new Map([
  ["signup_disabled", "You have no account here. Ask an Admin for an invitation, and open its link."],
  [
    "account_not_linked",
    "The provider has not verified your email address, so it cannot sign you in to the account with that address. Sign in with your password.",
  ],
  [
    "email_not_found",
    "The provider sent no email address. Ask the provider's administrator to release the email claim.",
  ],
  ["other_email", "The invitation is for a different email address from the one that you signed in with."],
  ["invitation_gone", "This invitation was used, withdrawn or has expired. Ask an Admin for a new link."],
  ["not_fresh", "The provider did not ask you to sign in again. Sign out there first, or use your password."],
  ["access_denied", "The sign-in was cancelled, or the provider does not let you use Countersign."],
  ["state_mismatch", EXPIRED],
  ["state_not_found", EXPIRED],
  ["state_invalid", EXPIRED],
]);

const otherReason = (word: string) =>
  `The sign-in could not be completed${/^[a-z_]{1,40}$/.test(word) ? ` (${word})` : ""}. The person who runs this server can look for the cause in the server's log and the provider's log.`;

export function SsoPage() {
  const [failure] = useUrlState("error");
  const stored = new URLSearchParams(sessionStorage.getItem(STORAGE_KEY) ?? "");
  const { error } = useQuery({
    queryKey: [STORAGE_KEY],
    async queryFn() {
      const secret = stored.get("invitation");
      const joined = secret && (await client.invitations.accept({ secret }));
      // The provider did not say when the person signed in.
      const isNotFresh = stored.get("again") && !(await fetchMethods()).account?.fresh;
      sessionStorage.removeItem(STORAGE_KEY);
      const next = joined ? `/orgs/${joined.organization}` : (stored.get("next") ?? "");
      location.replace(
        isNotFresh ? `/sign-in?${new URLSearchParams({ next, again: "password" })}` : sameOriginUrl(next),
      );
      return null;
    },
    staleTime: "static",
    enabled: !failure,
  });
  const problem = failure ? { message: REASONS.get(failure) ?? otherReason(failure) } : error;
  if (!problem) return <EntryCard title="Signing you in…" />;
  return (
    <EntryCard title="Single sign-on did not work">
      <Problem error={problem} />
      <a href={sameOriginUrl(stored.get("from") ?? "/sign-in")} className="button">
        Back
      </a>
    </EntryCard>
  );
}
