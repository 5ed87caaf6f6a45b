// An input that the Builder or an assistant suggests for a proof. It only fills in the form.
import { skipToken, useQuery } from "@tanstack/react-query";
import { api } from "../api.ts";
import type { Environment } from "../connections/environment.tsx";
import type { JsonObject } from "../json.ts";
import { useOrg } from "../shell/org.ts";
import { Notice } from "../ui/notice.tsx";

export interface Suggestion {
  input: JsonObject;
  environment?: Environment | undefined;
  by: { name?: string; via?: string | undefined };
}

/** Loads the suggestion that a link names. */
export function useLinkedSuggestion(connection: string, operation: string, suggestionId: string) {
  const { org, may } = useOrg();
  const input =
    operation && suggestionId && may("configure") ? { org, connection, operation, suggestionId } : skipToken;
  return useQuery(api.operations.suggestion.queryOptions({ input, staleTime: Number.POSITIVE_INFINITY }));
}

export const SuggestedBy = ({ by }: Pick<Suggestion, "by">) => (
  <Notice tone="warn">
    <span className="font-medium">
      Suggested by {by.via === "builder" ? "the Builder" : `the assistant of ${by.name}`}.
    </span>{" "}
    A model filled in this form, so check each value before you go on.
  </Notice>
);
