// Optimistic locking, so that no form overwrites a change that its user has not seen. An edit may list the values that
// it started from, and is refused if any of them has changed. The check runs in the edit's own transaction, which holds
// the organization's lock.
import { CountersignError, invalidField } from "./errors.ts";
import { jsonObject } from "./input.ts";
import { digestOf, type JsonObject, valueAt } from "./json.ts";

/** The `seen` field, to add to the input of an action that edits something. */
export const seenField = {
  seen: jsonObject
    .optional()
    .describe("Fields with the values that you last read. If one has changed since, nothing is saved."),
};

const inWords = (path: string) =>
  path === "agentsMd"
    ? "AGENTS.md"
    : path
        .replace("loginVersion", "a new address, credential or sign-in")
        .replace(/\.|(?=[A-Z])/g, " ")
        .toLowerCase();

/**
 * Throws `edit_conflict` if a value in `seen` differs from that in `current`, which is the subject as a GET shows it
 * now. A key of `seen` is a field's name, or a path such as `test.address`.
 */
export function requireUnchanged(subject: string, seen: JsonObject | undefined, current: object): void {
  const paths = Object.keys(seen ?? {});
  const unknown = paths.find((path) => !Object.hasOwn(current, path.split(".", 1).join()));
  if (unknown !== undefined) throw invalidField("seen", `${unknown} is not one of ${Object.keys(current).join(", ")}`);
  const fields = paths.filter((path) => digestOf(seen?.[path] ?? null) !== digestOf(valueAt(current, path) ?? null));
  if (fields.length > 0)
    throw new CountersignError(
      "edit_conflict",
      `Somebody changed ${subject} (${fields.map(inWords).join(", ")}) while you were editing, so nothing was saved. Look at their change before you save yours.`,
      { fields },
    );
}
