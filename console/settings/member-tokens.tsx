import { useInfiniteQuery } from "@tanstack/react-query";
import { TokenTable } from "../agents/tokens.tsx";
import { api, client, type Outputs, pages } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Empty, List } from "../ui/loaded.tsx";

type MemberToken = Outputs["members"]["endToken"];

interface MemberTokensProps {
  member: { userId: string; name: string };
  close: () => void;
}

export function MemberTokens({ member: { userId, name }, close }: MemberTokensProps) {
  const { org } = useOrg();
  const query = useInfiniteQuery(api.members.tokens.infiniteOptions(pages({ org, userId })));
  function describe({ agent, resource, scope, orgId }: MemberToken) {
    if (agent) return `Made for the agent ${agent}`;
    return `${resource ? `Signed in at ${resource}` : `Scope ${scope}`}, in ${orgId ? org : "all their organizations"}`;
  }
  return (
    <Dialog side title={`Tokens of ${name}`} onClose={close}>
      <p className="text-muted">
        These are the member's own tokens that have access to {org}, and the agent tokens that the member made. If you
        revoke a token that covers all their organizations, it loses access to {org} only.
      </p>
      <List query={query} empty={<Empty title="No token">This member can access {org} only by signing in.</Empty>}>
        {(tokens) => (
          <TokenTable
            tokens={tokens}
            describe={describe}
            revoke={(tokenId) => client.members.endToken({ org, userId, tokenId })}
          />
        )}
      </List>
    </Dialog>
  );
}
