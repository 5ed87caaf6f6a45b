/** Returns a count with its noun in the singular or plural, such as "2 writes". */
export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Turns a name as people type it ("Acme GmbH") into one that Countersign accepts (acme_gmbh). */
export const toSlug = (text: string): string =>
  text
    .toLowerCase()
    .replaceAll("ß", "ss")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^_|_$/g, "");

export const ROLES = {
  admin: "Changes connections, agents and settings",
  writer: "Calls operations, and approves or refuses writes",
  approver: "Only approves or refuses writes",
  auditor: "Only reads the operations and the log",
  reader: "Sees the AGENTS.md and the names of agents",
};

/** Works like `Object.keys`, but keeps the type of the keys. */
export const keysOf = <Key extends string>(object: Record<Key, unknown>): Key[] =>
  Object.keys(object).filter((key): key is Key => key in object);

/** Returns `text` as one of the typed options, or undefined if it is not among them. */
export const oneOf = <Key extends string>(options: readonly Key[], text: string): Key | undefined =>
  options.find((option) => option === text);
