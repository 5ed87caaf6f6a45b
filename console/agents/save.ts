// The API saves an agent as a whole. A form's change is therefore merged into the current version, and the save names
// that version as its base. A part that somebody else has changed since the person saw it is never overwritten.
import { type Agent, client } from "../api.ts";
import { type Grant, grantName } from "../resources/grants/terms.ts";
import { isSame } from "../ui/edit.tsx";

interface Change<Value> {
  seen: Value;
  next: Value;
}

interface Changes {
  instructions?: Change<string>;
  script?: Change<string | null>;
  resources?: Change<Grant[]>;
  triggers?: Change<Agent["triggers"]>;
}

function merge<Value>(what: string, current: Value, change: Change<Value> | undefined): Value {
  if (!change || isSame(change.seen, change.next)) return current;
  if (isSame(current, change.seen) || isSame(current, change.next)) return change.next;
  throw new Error(
    `Somebody changed ${what} while you were editing, so nothing was saved. Look at their change before you save yours.`,
  );
}

/** Merges a list entry by entry. The change may leave out the entries that it does not touch. */
function mergeByName<Entry extends string | { name: string }>(
  what: string,
  current: Entry[],
  change: Change<Entry[]> | undefined,
): Entry[] {
  if (!change) return current;
  const byName = (entries: Entry[]) => new Map(entries.map((entry) => [grantName(entry), entry]));
  const [stored, seen, next] = [byName(current), byName(change.seen), byName(change.next)];
  return [...new Set([...stored.keys(), ...next.keys()])].flatMap((name) => {
    const merged = merge(`${what} ${name}`, stored.get(name), { seen: seen.get(name), next: next.get(name) });
    return merged === undefined ? [] : [merged];
  });
}

/** Saves a new draft, unless it would be the same as the current version. */
export async function saveAgent(org: string, { name }: Agent, changes: Changes): Promise<void> {
  const { version, instructions, script, resources, triggers } = await client.agents.get({ org, name });
  const held = mergeByName("the grant of", resources, changes.resources);
  // A poll cannot be saved without its read, so it is removed with the read.
  const removed = new Set(resources.map(grantName)).difference(new Set(held.map(grantName)));
  const merged = {
    instructions: merge("the instructions", instructions, changes.instructions),
    script: merge("the script", script, changes.script),
    resources: held,
    triggers: mergeByName("the trigger", triggers, changes.triggers).filter(
      ({ poll }) => !removed.has(poll?.call ?? ""),
    ),
  };
  if (!isSame(merged, { instructions, script, resources, triggers }))
    await client.agents.save({ org, name, baseVersion: version, ...merged });
}
