import { z } from "zod";
import type { Definition } from "../kinds/connector.ts";

export const breakSchema = z.object({
  path: z.string().describe("Such as lines[].amount. Empty for the response itself."),
  kind: z.enum(["missing", "retyped"]),
  expected: z.array(z.string()),
  observed: z.array(z.string()),
  since: z.number(),
  like: z.string().optional().describe("A like field that is there instead"),
  proposal: z.enum(["optional", "nullable"]).optional().describe("Made when the break keeps coming and going"),
  accepted: z.boolean().optional().describe("A person has said that it changed for good"),
});

/** An established field that a successful response lacked, or had with another type. It is kept with its operation. */
export type Break = z.infer<typeof breakSchema> & {
  /** The input that met it. A break that a new definition made has none. */
  sealedInput?: string;
};

export const openBreaks = ({ breaks }: { breaks: Break[] }): Break[] => breaks.filter(({ accepted }) => !accepted);

/**
 * The breaks of a read once it is redefined. A lost field that is declared again is no longer lost. A database names its
 * columns before any call, so one that has gone is known at once. Any other loss shows in the first answer.
 */
export function breaksAfterRedefining(next: Definition | null, before: Definition | null, breaks: Break[]): Break[] {
  const pathsOf = (definition: Definition | null) => new Set(definition?.outputFields.map(({ path }) => path));
  const [had, has] = [pathsOf(before), pathsOf(next)];
  const isExact = next !== null && ("sql" in next.call || "select" in next.call) && has.size > 0;
  const gone = isExact ? (before?.outputFields ?? []).filter(({ path }) => !has.has(path)) : [];
  const isBack = ({ path, kind, accepted }: Break) => accepted && kind === "missing" && has.has(path) && !had.has(path);
  return [
    ...breaks.filter((each) => !isBack(each) && !gone.some(({ path }) => path === each.path)),
    ...gone.map(
      ({ path, types }): Break => ({
        path,
        kind: "missing",
        expected: types,
        observed: [],
        since: Date.now(),
        accepted: true,
      }),
    ),
  ];
}
