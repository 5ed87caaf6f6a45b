import { useQuery } from "@tanstack/react-query";
import { api, client } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { TextArea } from "../ui/fields.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { CodeBlock } from "../ui/values.tsx";
import { TextForm } from "./text-form.tsx";

export function AgentsMdTab() {
  const { org, may } = useOrg();
  return (
    <Loaded query={useQuery(api.organizations.get.queryOptions({ input: { org } }))}>
      {({ agentsMd }) =>
        may("configure") ? (
          <TextForm
            saved={agentsMd}
            submit="Save"
            save={({ seen, next }) => client.organizations.update({ org, agentsMd: next, seen: { agentsMd: seen } })}
          >
            {(field) => (
              <TextArea
                label="AGENTS.md"
                className="min-h-64 font-mono"
                hint="Every agent in this organization reads this text. Tell them which connection to use for which task."
                {...field}
              />
            )}
          </TextForm>
        ) : (
          <CodeBlock text={agentsMd || "(empty)"} />
        )
      }
    </Loaded>
  );
}
