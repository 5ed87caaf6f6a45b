import { Link } from "@tanstack/react-router";
import { client } from "../api.ts";
import { Ask } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { useOrg } from "./org.ts";

export function PausedBanner() {
  const { org, may } = useOrg();
  const resume = (
    <Ask label="Resume" title={`Resume ${org}?`} submit="Resume" run={() => client.organizations.resume({ org })}>
      <p>
        Tokens and the policy will work again immediately. Countersign has no record of anything that happened after the
        backup was made, so do these things first:
      </p>
      <ul className="list-disc space-y-1 pl-5">
        <li>Revoke or remove again any tokens, operations and members that were taken away after the backup.</li>
        <li>Check that the policy is the one you want.</li>
        <li>
          Stop agents from repeating writes that they made after the backup. Countersign no longer knows those operation
          ids, so it cannot detect the duplicates.
        </li>
      </ul>
    </Ask>
  );
  return (
    <div className="mx-auto max-w-6xl px-4 pt-4 md:px-8">
      <Notice tone="warn" action={may("configure") && resume}>
        <strong>{org} was restored from a backup, and is paused.</strong> Every token is refused and the policy approves
        nothing until an Admin resumes it.{" "}
        {may("decide") && (
          <Link to="/orgs/$org/approvals" params={{ org }} search={{ tab: "unknown" }} className="underline">
            Check the writes that were unfinished.
          </Link>
        )}
      </Notice>
    </div>
  );
}
