import { skipToken, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { api, type Outputs } from "../api.ts";
import { postWithProgress } from "../progress.ts";
import { useOrg } from "../shell/org.ts";

type Conversation = Outputs["builder"]["get"];
export type ChatEntry = Conversation["entries"][number];

type Event = { entries: ChatEntry[] } | { at: number; entry: ChatEntry } | { at: number; more: string };

const POLL_MS = 1000;

/**
 * The messages that contained a credential, by origin. They stay in this page's memory until the person confirms where
 * the credential goes.
 */
export const pastedCredentials = new Map<string, string>();

function applyEvent(entries: ChatEntry[], event: Event): ChatEntry[] {
  if ("entries" in event) return event.entries;
  if ("entry" in event) return entries.toSpliced(event.at, 1, event.entry);
  const grown = entries[event.at];
  return grown?.kind === "text" ? entries.with(event.at, { ...grown, text: grown.text + event.more }) : entries;
}

export function useChat(connection: string | undefined) {
  const { org } = useOrg();
  const queries = useQueryClient();
  // The streamed answer lives in the query cache, so that it keeps streaming when the person moves to another screen.
  const queryKey = ["builder-stream", org];
  const { data: streamed } = useQuery<ChatEntry[] | null>({ queryKey, queryFn: skipToken, enabled: false });
  const saved = api.builder.get.queryOptions({ input: { org } });
  const query = useQuery({ ...saved, refetchInterval: ({ state }) => !streamed && !!state.data?.busy && POLL_MS });

  const send = useMutation({
    async mutationFn(text: string) {
      let entries: ChatEntry[] = [];
      function onEvent(event: Event) {
        entries = applyEvent(entries, event);
        queries.setQueryData(queryKey, entries);
        const last = entries.at(-1);
        if (last?.kind === "person") for (const origin of last.origins) pastedCredentials.set(origin, text);
        if ("entry" in event && last?.kind === "step" && last.status !== "running") void queries.invalidateQueries();
      }
      try {
        const whole = await postWithProgress<Conversation, Event>(
          `/orgs/${org}/builder/messages`,
          { text, connection },
          onEvent,
        );
        await queries.cancelQueries(saved);
        queries.setQueryData(saved.queryKey, whole);
      } finally {
        queries.setQueryData(queryKey, null);
      }
    },
  });

  const entries = streamed ?? query.data?.entries ?? [];
  return { query, send, entries, busy: Boolean(streamed || query.data?.busy || send.isPending) };
}
