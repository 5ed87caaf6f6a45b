import { useInfiniteQuery } from "@tanstack/react-query";
import { api, client, pages } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Tokens } from "./tokens.tsx";

export function ConnectTab({ agent }: { agent: string }) {
  const { org } = useOrg();
  return (
    <Tokens
      about="A token acts as this agent. It can call the agent's resources, and can never approve a write."
      query={useInfiniteQuery(api.agentTokens.list.infiniteOptions(pages({ org, agent })))}
      issue={(options) => client.agentTokens.issue({ org, agent, ...options })}
      revoke={(tokenId) => client.agentTokens.revoke({ org, agent, tokenId })}
    />
  );
}
