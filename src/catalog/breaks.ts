import { z } from "zod";
import type { Connector } from "../kinds/connector.ts";
import type { Definition } from "../kinds/definition.ts";

export const breakSchema = z.object({
  path: z.string().describe("Such as lines[].amount. Empty for the response itself."),
  kind: z.enum(["missing", "retyped"]),
  expected: z.array(z.string()),
  observed: z.array(z.string()),
  since: z.number(),
  like: z.string().optional().describe("A similar field that the response has instead"),
  proposal: z.enum(["optional", "nullable"]).optional().describe("Suggested when the break keeps recurring"),
  accepted: z.boolean().optional().describe("A person has confirmed that the change is permanent"),
});

/**
 * An established field that a successful response lacked, or had with another type. It is stored with its operation.
 */
export type Break = z.infer<typeof breakSchema> & {
  /** The encrypted input of the call that found the break. A break caused by a redefinition has none. */
  sealedInput?: string;
};

/** Returns the breaks that no person has accepted yet. */
export const openBreaks = ({ breaks }: { breaks: Break[] }): Break[] => breaks.filter(({ accepted }) => !accepted);

/**
 * Returns an operation's breaks after a redefinition. A lost field that is declared again is no longer lost. With exact
 * outputs, a removed field becomes a break at once. Otherwise the first response shows the loss.
 */
export function breaksAfterRedefining(
  { hasExactOutputs }: Connector,
  next: Definition | null,
  before: Definition | null,
  breaks: Break[],
): Break[] {
  const pathsOf = (definition: Definition | null) => new Set(definition?.outputFields.map(({ path }) => path));
  const [had, has] = [pathsOf(before), pathsOf(next)];
  const gone = hasExactOutputs && has.size > 0 ? (before?.outputFields ?? []).filter(({ path }) => !has.has(path)) : [];
  const isBack = ({ path, kind, accepted }: Break) => accepted && kind === "missing" && has.has(path) && !had.has(path);
  const lost = { kind: "missing", since: Date.now(), accepted: true } as const;
  return [
    ...breaks.filter((each) => !isBack(each) && !gone.some(({ path }) => path === each.path)),
    ...gone.map(({ path, types }) => ({ path, ...lost, expected: types, observed: [] })),
  ];
}
