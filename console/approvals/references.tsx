// Shows a value that an earlier write supplies. Its placeholder is never shown as if it were the value.
import type { Write } from "../api.ts";
import { pathOfKeys, splitPath, stepToKey } from "../json.ts";
import { Exact } from "../ui/values.tsx";
import { WriteLink } from "./write-link.tsx";

export type Reference = NonNullable<Write["references"]>[number];

/** Such as "the number that step 1 returns". */
export const describeReference = ({ path, step, value }: Reference): string =>
  `the ${path || "value"} that ${step ? `step ${step}` : "an earlier write"} ${value === undefined ? "returns" : "returned"}`;

/** Returns a function that finds the reference or file at a shown path. With `isFlattened`, the body's fields have no prefix. */
export function placeFinder<Placed extends { at: string }>(placed: Placed[], isFlattened: boolean) {
  const keysOf = (path: string) => splitPath(path).map(stepToKey);
  const byPath = new Map(
    placed.map((each) => {
      const keys = keysOf(each.at);
      return [pathOfKeys(isFlattened && keys[0] === "body" ? keys.slice(1) : keys), each];
    }),
  );
  return (path: string) => (byPath.size > 0 ? byPath.get(pathOfKeys(keysOf(path))) : undefined);
}

export const ReferenceLink = ({ of }: { of: Reference }) => (
  <WriteLink
    writeId={of.writeId}
    className="rounded bg-sunken box-decoration-clone px-1.5 py-0.5 italic underline decoration-dotted"
  >
    <Exact text={describeReference(of)} />
  </WriteLink>
);
