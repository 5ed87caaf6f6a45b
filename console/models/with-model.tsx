import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Loaded } from "../ui/loaded.tsx";

export function useModel() {
  const { org } = useOrg();
  return useQuery(api.model.get.queryOptions({ input: { org } }));
}

/** Shows its children if the organization has a model. Otherwise it offers to add a model, and shows `otherwise`. */
export function WithModel({ what, otherwise, children }: { what: string; otherwise: ReactNode; children: ReactNode }) {
  const { org } = useOrg();
  return (
    <Loaded query={useModel()}>
      {({ setting }) =>
        setting ? (
          children
        ) : (
          <div className="space-y-3">
            <p>
              {what} needs a language model: Anthropic, OpenAI, or your own on Ollama or vLLM. Everything else works
              without one.
            </p>
            <Link to="/orgs/$org/settings" params={{ org }} search={{ tab: "model" }} className="button button-primary">
              Add a model
            </Link>
            <p className="text-muted">{otherwise}</p>
          </div>
        )
      }
    </Loaded>
  );
}
