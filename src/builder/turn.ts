// One message to the Builder, and all that it does about it. It works as the person's `admin` token would.
import type { Services } from "../actions/services.ts";
import { actorOf, type Builder, type Person } from "../identity/principal.ts";
import { newId } from "../platform/ids.ts";
import { digestOf } from "../platform/json.ts";
import { publicError } from "../platform/logger.ts";
import { getModel } from "../platform/models/setting.ts";
import { converse } from "../runs/models/converse.ts";
import { secretsKeptIn } from "../runs/models/secrets.ts";
import { supervise } from "../runs/models/supervise.ts";
import type { ModelTool } from "../runs/models/tool.ts";
import { noUsage } from "../runs/models/transcript.ts";
import { type Chat, type ChatEntry, claimTurn, readChat, renewTurn, saveChat } from "./conversation.ts";
import { type Handover, handoverSchema } from "./handover.ts";
import { HOW_TO_BUILD, IN_THE_CONSOLE } from "./instructions.ts";
import { scrub } from "./scrub.ts";
import { overview } from "./tools/inspect.ts";
import { builderTools } from "./tools/tools.ts";
import { type Workbench, workbenchOf } from "./workbench.ts";

export interface Turn {
  services: Services;
  person: Person;
  org: { id: string; name: string };
  text: string;
  /** The connection that the person is looking at. */
  connection?: string | undefined;
  /** Is given `{entries}` once, and then `{at, entry}` or, for text that grows, `{at, more}`. */
  onEvent(event: object): void;
}

/** Drops whole turns from the start, until the rest fits. */
function latest<Item>(items: Item[], startsTurn: (item: Item) => boolean, characters: number): Item[] {
  let [from, size] = [items.length, 0];
  for (const [index, item] of [...items.entries()].reverse()) {
    size += JSON.stringify(item).length;
    if (size > characters && from < items.length) break;
    if (startsTurn(item)) from = index;
  }
  return items.slice(from);
}

const noting = (tool: ModelTool<Workbench>, note: (handover: Handover) => void): ModelTool<Workbench> => ({
  ...tool,
  async call(bench, given) {
    const result = await tool.call(bench, given);
    const { data } = handoverSchema.safeParse(result.needsPerson);
    if (data) note(data);
    return result;
  },
});

export async function takeTurn({ services, person, org, text, connection, onEvent }: Turn): Promise<ChatEntry[]> {
  const [owner, turnId] = [{ orgId: org.id, userId: person.userId }, newId("turn")];
  const setting = await getModel(services.store.db, services.secrets, org.id);
  const said = scrub(text, secretsKeptIn(services, await services.snapshots.current(org.id), setting));
  const builder: Builder = { ...person, kind: "member_token", scope: "admin", orgId: org.id, via: "builder" };
  const bench = workbenchOf(services, builder, org.name);
  const room = services.limits.conversationKb * 1024;
  const standing = JSON.stringify(await overview(bench)).slice(0, services.limits.modelResultKb * 1024);
  const looking = connection ? ` They are looking at the connection ${connection}.` : "";
  const instructions = `${HOW_TO_BUILD}\n\n${IN_THE_CONSOLE}${looking}\n\nAs of their last message, ${org.name} has: ${standing}`;

  await claimTurn(services, owner, turnId);
  const earlier = await readChat(services, owner);
  const chat: Chat = {
    entries: [...latest(earlier.entries, ({ kind }) => kind === "person", room), { kind: "person", ...said }],
    messages: [...latest(earlier.messages, ({ role }) => role === "user", room), { role: "user", content: said.text }],
  };
  const save = () => saveChat(services, owner, turnId, chat);
  await save();
  onEvent({ entries: chat.entries });

  function show(entry: ChatEntry, more?: string) {
    const at = chat.entries.lastIndexOf(entry);
    onEvent(at >= 0 && more ? { at, more } : { at: at >= 0 ? at : chat.entries.push(entry) - 1, entry });
  }
  // By subject, so that of several drafts of one agent only the last is offered.
  const handovers = new Map<string, Handover>();
  const tools = builderTools.map((tool) =>
    noting(tool, (handover) => handovers.set(digestOf({ ...handover, version: 0, input: 0, slot: 0 }), handover)),
  );

  return supervise(
    services,
    () => renewTurn(services, owner, turnId),
    async (supervision) => {
      await converse({
        ...supervision,
        ...{ services, show, messages: chat.messages, usage: noUsage(), context: bench, afterStep: save },
        logAs: { orgId: org.id, actor: actorOf(builder), subject: "builder" },
        brief: async () => ({ instructions, tools }),
      }).catch((thrown) => show({ kind: "problem", error: publicError(thrown).toJSON() }));
      for (const handover of handovers.values()) show({ kind: "handover", handover });
      await saveChat(services, owner, turnId, chat, true);
      return chat.entries;
    },
  );
}
