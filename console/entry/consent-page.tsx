import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, client, type Me, type Outputs } from "../api.ts";
import { asObject } from "../json.ts";
import { Button } from "../ui/button.tsx";
import { Form, SelectField } from "../ui/fields.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Exact, Fact, Facts } from "../ui/values.tsx";
import { EntryCard } from "./entry-card.tsx";
import { SignInAgainLink } from "./start-page.tsx";

const POWERS = {
  use: "Call the operations that are offered to members. Reads return at once, and writes wait for approval.",
  admin: "Read the configuration and the log, prepare connections, operations and drafts, and turn things off.",
};
/** Stands for all organizations. No organization can have this name. */
const ALL = "*";

function Consent({ query, asked, me }: { query: string; asked: Outputs["consent"]["inspect"]; me: Me }) {
  const { publisher, destination, scope, refuseUrl } = asked;
  const names = me.organizations.filter(({ role }) => role).map(({ name }) => name);
  const [org, setOrg] = useState(asked.org ?? names[0] ?? ALL);
  const allow = useMutation({
    mutationFn: () => client.consent.allow({ query, org: org === ALL ? undefined : org }),
    onSuccess: ({ url }) => location.assign(url),
  });

  // A redirect to an app's own URL scheme opens the app and leaves this page open.
  if (allow.isSuccess)
    return <EntryCard title="Connected" about="Go back to your assistant. You can close this tab." />;
  return (
    <EntryCard
      title="Connect an assistant?"
      about="Allow this only if you have just added Countersign to your assistant yourself."
    >
      <div className="[&_dl>div]:block">
        <Facts>
          <Fact name="It calls itself">
            <Exact text={asked.client} />
            <p className="text-xs text-muted">
              {publisher ? `This name is published by ${publisher}.` : "Nobody has checked this name."}
            </p>
          </Fact>
          <Fact name="Access goes to">
            <code>{destination.host}</code>
            <p className="text-xs text-muted">{destination.local ? "A program on this computer." : "A website."}</p>
          </Fact>
          <Fact name="It acts as">{me.email}</Fact>
          {(asked.org || names.length === 1) && <Fact name="In">{org}</Fact>}
          <Fact name="Within your role it can">{POWERS[scope]}</Fact>
        </Facts>
      </div>
      <Form
        submit="Allow"
        state={allow}
        onSubmit={() => allow.mutate()}
        beside={<Button onClick={() => location.assign(refuseUrl)}>Refuse</Button>}
      >
        {!asked.org && names.length > 1 && (
          <SelectField
            label="Where it acts"
            options={{ ...Object.fromEntries(names.map((name) => [name, name])), [ALL]: "All my organizations" }}
            value={org}
            onChange={setOrg}
          />
        )}
        {!asked.org && me.signInAgainFor.length > 0 && (
          <Notice tone="warn" action={<SignInAgainLink />}>
            The assistant will not have access to {me.signInAgainFor.join(" or ")} unless you sign in again first.
          </Notice>
        )}
        <Notice>
          The assistant can never approve a write or make anything live. You can revoke its access under Settings → My
          tokens.
        </Notice>
      </Form>
    </EntryCard>
  );
}

/**
 * The OAuth consent page that an MCP client opens. A visitor who is not signed in is sent to sign in first, and then
 * returns here.
 */
export function ConsentPage() {
  const [query] = useState(location.search.slice(1));
  const { data: me, ...who } = useQuery(api.organizations.me.queryOptions());
  const asked = useQuery(
    api.consent.inspect.queryOptions({ input: { query }, staleTime: "static", enabled: me !== undefined }),
  );
  if (asked.error) {
    const { returnUrl } = asObject(asObject(asked.error).data);
    return (
      <EntryCard title="This assistant cannot connect">
        <Problem error={asked.error} />
        {typeof returnUrl === "string" && (
          <a href={returnUrl} className="button">
            Back to the assistant
          </a>
        )}
      </EntryCard>
    );
  }
  return (
    <Loaded query={{ ...who, data: me && asked.data && { me, asked: asked.data } }}>
      {(data) => <Consent query={query} {...data} />}
    </Loaded>
  );
}
