// Answers one message to the Builder, running the model and its tools with the powers of the person's `admin` token.
import type { Services } from "../actions/services.ts";
import { actorOf, type Builder, type Person } from "../identity/principal.ts";
import { newId } from "../platform/ids.ts";
import { publicError } from "../platform/logger.ts";
import { getModel } from "../platform/models/setting.ts";
import { converse, cutForModel } from "../runs/models/converse.ts";
import { listStoredSecrets } from "../runs/models/secrets.ts";
import { supervise } from "../runs/models/supervise.ts";
import type { ModelTool } from "../runs/models/tool.ts";
import { noUsage, stepOutcomeSchema } from "../runs/models/transcript.ts";
import { type Chat, type ChatEntry, readChat, renewChatLease, saveChat, takeChatLease } from "./conversation.ts";
import { type Handover, handoverSchema, rememberHandover } from "./handover.ts";
import { HOW_TO_BUILD, IN_THE_CONSOLE } from "./instructions.ts";
import { scrub } from "./scrub.ts";
import { createToolContext, type ToolContext } from "./tool-context.ts";
import { overview } from "./tools/inspect.ts";
import { builderTools } from "./tools/tools.ts";

export interface MessageRequest {
  services: Services;
  person: Person;
  org: { id: string; name: string };
  text: string;
  /** The connection that the person is looking at. */
  connection?: string | undefined;
  /**
   * Receives `{entries}` once. After that it receives `{at, entry}` for a new or changed entry, and `{at, more}` for
   * text appended to the entry at that index.
   */
  onEvent(event: object): void;
}

/** Drops the oldest exchanges (a message and its answer) until the rest fit. The newest exchange is always kept. */
function keepNewest<Item>(items: Item[], startsExchange: (item: Item) => boolean, characters: number): Item[] {
  let [from, size] = [items.length, 0];
  for (const [index, item] of [...items.entries()].reverse()) {
    size += JSON.stringify(item).length;
    if (size > characters && from < items.length) break;
    if (startsExchange(item)) from = index;
  }
  return items.slice(from);
}

type BuilderTool = ModelTool<ToolContext>;

/** Wraps a tool so that any handover in its result is reported to `onHandover`. */
const withHandoverListener = (tool: BuilderTool, onHandover: (handover: Handover) => void): BuilderTool => ({
  ...tool,
  async call(context, rawInput) {
    const result = await tool.call(context, rawInput);
    const { data } = handoverSchema.safeParse(result.needsPerson);
    if (data) onHandover(data);
    return result;
  },
});

export async function answerMessage(request: MessageRequest): Promise<ChatEntry[]> {
  const { services, person, org, text, connection, onEvent } = request;
  const [owner, turnId] = [{ orgId: org.id, userId: person.userId }, newId("turn")];
  const setting = await getModel(services.store.db, services.secrets, org.id);
  const scrubbed = scrub(text, listStoredSecrets(services, await services.snapshots.current(org.id), setting));
  const builder: Builder = { ...person, kind: "member_token", scope: "admin", orgId: org.id, via: "builder" };
  const maxCharacters = services.limits.conversationKb * 1024;
  const currentSetup = cutForModel(await overview(createToolContext(services, builder, org.name)), services.limits);
  const viewingNote = connection ? ` They are looking at the connection ${connection}.` : "";
  const instructions = `${HOW_TO_BUILD}\n\n${IN_THE_CONSOLE}${viewingNote}\n\nAs of their last message, ${org.name} has: ${currentSetup}`;

  await takeChatLease(services, owner, turnId);
  const earlier = await readChat(services, owner);
  const entries = keepNewest(earlier.entries, ({ kind }) => kind === "person", maxCharacters);
  const messages = keepNewest(earlier.messages, ({ role }) => role === "user", maxCharacters);
  entries.push({ kind: "person", ...scrubbed });
  const exchangeStart = messages.push({ role: "user", content: scrubbed.text }) - 1;
  const chat: Chat = { entries, messages };
  const save = () => saveChat(services, owner, turnId, chat);
  await save();
  onEvent({ entries });

  function show(entry: ChatEntry, more?: string) {
    const at = entries.lastIndexOf(entry);
    onEvent(at >= 0 && more ? { at, more } : { at: at >= 0 ? at : entries.push(entry) - 1, entry });
  }
  const handovers = new Map<string, Handover>();
  const tools = builderTools.map((tool) => withHandoverListener(tool, (each) => rememberHandover(handovers, each)));

  return supervise(
    services,
    () => renewChatLease(services, owner, turnId),
    async (supervision) => {
      await converse({
        ...supervision,
        ...{ services, show, messages, usage: noUsage(), afterStep: save },
        context: createToolContext(services, builder, org.name, supervision.signal),
        outcomeOf: (result) => stepOutcomeSchema.safeParse(result).data,
        logAs: { orgId: org.id, actor: actorOf(builder), subject: "builder" },
        prepareStep: async () => ({ instructions, tools }),
      }).catch((thrown) => {
        const error = publicError(thrown).toJSON();
        // A provider goes on refusing for as long as the history holds what it refused.
        if (error.data.cause === "refused") messages.splice(exchangeStart);
        show({ kind: "problem", error });
      });
      for (const handover of handovers.values()) show({ kind: "handover", handover });
      await saveChat(services, owner, turnId, chat, true);
      return entries;
    },
  );
}
