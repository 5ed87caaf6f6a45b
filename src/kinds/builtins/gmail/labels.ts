// The methods that change labels. Archiving and trashing are label changes too.
import { z } from "zod";
import { id, text } from "../../../platform/input.ts";
import { type Plan, refuse, type Sent } from "../method.ts";
import type { Answer } from "../provider.ts";
import { counted, shortList } from "../wording.ts";
import { fetchMessage, fetchThread, type Look, messageId, read, write } from "./api.ts";
import { formatMailbox, summarize } from "./message.ts";

const label = z.object({ id: z.string(), name: z.string(), type: z.string().default("user") });
const labels = z.object({ labels: z.array(label).default([]) });
const labelName = text(225).trim().min(1);

const fetchLabels = async (look: Look) => labels.parse((await look({ path: "/labels" })).json).labels;
const findByName = (all: z.infer<typeof label>[], wanted: string) =>
  all.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());

export const listLabels = read({
  summary: "List labels",
  input: z.strictObject({}),
  output: labels,
  run: async (_input, { look }) => ({ labels: await fetchLabels(look) }),
});

export const createLabel = write({
  summary: "Create a label",
  class: "low",
  input: z.strictObject({ name: labelName }),
  output: label,
  seen: z.object({ name: z.string() }),
  async plan({ name }, { look }) {
    const taken = findByName(await fetchLabels(look), name);
    if (taken) throw refuse("A label with this name already exists. Use the existing label.", { labelId: taken.id });
    const step = { method: "POST", path: "/labels", json: { name } };
    return {
      sentence: "Create a label",
      facts: [["Name", name]],
      steps: [step],
      about: "gmail labels",
      seen: { name },
    };
  },
  result: ({ json }) => label.parse(json),
  check: async ({ look, seen }) => findByName(await fetchLabels(look), seen.name),
});

const target = z
  .strictObject({ messageId: messageId.optional(), threadId: id.optional().describe("Or a whole thread") })
  .refine((given) => !given.messageId !== !given.threadId, "needs either messageId or threadId");
type Target = z.infer<typeof target>;

const ids = z.array(z.string());
const seen = z.object({ target, messageIds: ids, add: ids, remove: ids });
type Seen = z.infer<typeof seen>;

const fetchMessages = async (look: Look, { messageId: one = "", threadId }: Target, format: "minimal" | "metadata") =>
  threadId ? fetchThread(look, threadId, format) : [await fetchMessage(look, one, format)];

const labelWrite = {
  seen,
  output: z.object({ messageIds: ids }),
  result({ json }: Answer, { seen: { messageIds } }: Sent<unknown, Seen>) {
    z.object({ id: z.string() }).parse(json);
    return { messageIds };
  },
  async check({ look, seen: { messageIds, add, remove, ...rest } }: Sent<unknown, Seen>) {
    const now = new Map((await fetchMessages(look, rest.target, "minimal")).map((each) => [each.id, each.labelIds]));
    const isDone = (has: string[] | undefined) =>
      has && add.every((each) => has.includes(each)) && !remove.some((each) => has.includes(each));
    return messageIds.every((each) => isDone(now.get(each))) ? { messageIds } : undefined;
  },
};

interface Change {
  verb: "modify" | "trash" | "untrash";
  add?: string[];
  remove?: string[];
  say(what: string): string;
}

/**
 * Plans a label change. The plan lists a thread's messages, so one that arrives while the write waits is not changed
 * unseen.
 */
async function planChange(look: Look, which: Target, { verb, add = [], remove = [], say }: Change) {
  const messages = await Array.fromAsync(await fetchMessages(look, which, "metadata"), summarize);
  const senders = shortList([...new Set(messages.flatMap(({ from }) => from?.address || []))]);
  const what = which.threadId ? `a thread of ${counted(messages.length, "message")}` : "a message";
  const path = which.threadId ? `/threads/${which.threadId}` : `/messages/${which.messageId}`;
  const json = verb === "modify" ? { addLabelIds: add, removeLabelIds: remove } : undefined;
  const lines = messages.map(({ from, subject, date }) =>
    [`“${subject}”`, from && `from ${formatMailbox(from)}`, date?.slice(0, 10)].filter(Boolean).join(", "),
  );
  return {
    sentence: say(senders ? `${what} from ${senders}` : what),
    facts: [[which.threadId ? "Messages" : "Message", lines.join("\n")]],
    steps: [{ method: "POST", path: `${path}/${verb}`, json }],
    seen: { target: which, messageIds: messages.map((each) => each.messageId), add, remove },
  } satisfies Plan<Seen>;
}

const moveMethod = (summary: string, level: "low" | "medium", change: Change) =>
  write({
    ...labelWrite,
    summary,
    class: level,
    input: target,
    plan: (which, { look }) => planChange(look, which, change),
  });

export const archive = moveMethod("Take a message or thread out of the inbox", "low", {
  verb: "modify",
  remove: ["INBOX"],
  say: (what) => `Archive ${what}`,
});

export const trash = moveMethod("Move a message or thread to the trash, which Gmail empties after 30 days", "medium", {
  verb: "trash",
  add: ["TRASH"],
  say: (what) => `Move ${what} to the trash`,
});

export const untrash = moveMethod("Take a message or thread out of the trash", "low", {
  verb: "untrash",
  remove: ["TRASH"],
  say: (what) => `Take ${what} out of the trash`,
});

const labelList = z.array(labelName).max(100).default([]).describe("Names or ids, such as STARRED or UNREAD");

export const modifyLabels = write({
  ...labelWrite,
  summary: "Add and remove labels on a message or thread",
  description: "Remove UNREAD to mark it read.",
  class: "low",
  input: target.safeExtend({ add: labelList, remove: labelList }),
  async plan({ add: toAdd, remove: toRemove, ...which }, { look }) {
    const all = await fetchLabels(look);
    function find(given: string) {
      const found = all.find((each) => each.id === given) ?? findByName(all, given);
      if (!found) throw refuse("There is no such label. See listLabels, or use createLabel.", { label: given });
      return found;
    }
    const [added, removed] = [toAdd.map(find), toRemove.map(find)];
    const [add, remove] = [added.map((each) => each.id), removed.map((each) => each.id)];
    if (add.length + remove.length === 0 || add.some((each) => remove.includes(each)))
      throw refuse("Give at least one label, and none in both add and remove.");
    // Gmail deletes trash and spam after 30 days, which a write of the class `low` must not cause.
    if (add.includes("TRASH") || add.includes("SPAM")) throw refuse("TRASH and SPAM cannot be added. Use trash.");

    const say = (what: string) => `Change the labels of ${what}`;
    const plan = await planChange(look, which, { verb: "modify", add, remove, say });
    const fact = (title: string, some: typeof all): Plan["facts"] =>
      some.length > 0 ? [[title, some.map(({ name }) => name).join("\n")]] : [];
    return { ...plan, facts: [...fact("Add", added), ...fact("Remove", removed), ...plan.facts] };
  },
});
