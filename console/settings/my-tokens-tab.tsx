import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Tokens } from "../agents/tokens.tsx";
import { api, client, type Outputs, pages } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Radios } from "../ui/fields.tsx";

const SCOPES = {
  use: "Use: call the operations given to all members",
  admin: "Admin: also prepare connections, operations and drafts",
};

export function MyTokensTab() {
  const { org, me } = useOrg();
  const [scope, setScope] = useState<keyof typeof SCOPES>("use");
  const [reach, setReach] = useState<"one" | "all">("one");
  const fields = (
    <>
      <Radios label="Scope" options={SCOPES} value={scope} onChange={setScope} />
      <Radios
        label="Where it acts"
        options={{ one: `Only in ${org}`, all: "In all my organizations" }}
        value={reach}
        onChange={setReach}
      />
    </>
  );
  function describe({ resource, scope, orgId, endedIn }: Outputs["tokens"]["list"]["items"][number]) {
    const only = orgId && (me.organizations.find(({ id }) => id === orgId)?.name ?? "an organization that you left");
    const all = `all your organizations${endedIn.length > 0 ? ` except ${endedIn.join(" and ")}` : ""}`;
    return `${resource ? `Signed in at ${resource}` : `Scope ${scope}`}, in ${only ?? all}`;
  }
  return (
    <Tokens
      about="These tokens are for your own assistant or script. A token acts with your role, and can never approve a write or make anything live."
      query={useInfiniteQuery(api.tokens.list.infiniteOptions(pages({})))}
      issue={(options) => client.tokens.issue({ ...options, scope, org: reach === "one" ? org : undefined })}
      revoke={(tokenId) => client.tokens.revoke({ tokenId })}
      member={{ fields, describe }}
    />
  );
}
