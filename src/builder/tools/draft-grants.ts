// Applies a model's changes to a holder's grants. A save replaces every grant, and a model easily forgets a limit, so terms
// that it leaves out are kept, and terms that would allow more are refused unless it says that it means to.
import { z } from "zod";
import { allowsMore, compareTerms } from "../../catalog/compare-terms.ts";
import { referenceSchema, type Terms, termsSchema } from "../../catalog/grants.ts";
import { invalidField } from "../../platform/errors.ts";

const { fixed, narrow, rateLimit } = termsSchema.shape;

export const grantChangeSchema = z.union(
  [
    referenceSchema,
    z.strictObject({
      name: referenceSchema,
      fixed: fixed.nullable().describe('Arguments that the holder cannot change: {"body": {"currency": "EUR"}}'),
      narrow: narrow
        .nullable()
        .describe(
          'A JSON Schema that the input must also meet. Require what it limits: {"required": ["body"], "properties": {"body": {"required": ["amount"], "properties": {"amount": {"maximum": 500}}}}}',
        ),
      rateLimit: rateLimit.nullable(),
    }),
  ],
  "must be a name such as finance.pay, or {name, fixed?, narrow?, rateLimit?: {calls, seconds}}",
);
type GrantChange = z.infer<typeof grantChangeSchema>;

/** An entry in a holder's list of resources. */
type Entry = string | (Terms & { name: string });

export const nameOfEntry = (entry: string | { name: string }): string =>
  typeof entry === "string" ? entry : entry.name;

function termsOf(entry: Entry | undefined): Terms {
  if (typeof entry !== "object") return {};
  const { name: _name, ...terms } = entry;
  return terms;
}

/** Returns the entry after the change. `loosen` names the resources whose terms may come to allow more. */
function changeGrant(earlier: Entry | undefined, change: GrantChange, loosen: string[], path: string): Entry {
  const [name, before] = [nameOfEntry(change), termsOf(earlier)];
  const given = typeof change === "string" ? { name } : change;
  const { fixed = before.fixed, narrow = before.narrow, rateLimit = before.rateLimit } = given;
  const after = { ...(fixed && { fixed }), ...(narrow && { narrow }), ...(rateLimit && { rateLimit }) };
  const lost = compareTerms(before, after).filter(allowsMore);
  if (lost.length > 0 && !loosen.includes(name))
    throw invalidField(
      path,
      `this would lift or loosen ${lost.map((limit) => `“${limit.before}”`).join(" and ")} on ${name}, so nothing was saved. Each of fixed, narrow and rateLimit is replaced whole, so repeat what must stay: ${JSON.stringify(before)}. If the person asked for looser terms, name ${name} in loosen`,
    );
  return Object.keys(after).length > 0 ? { name, ...after } : name;
}

const find = (entries: Entry[], name: string) => entries.find((entry) => nameOfEntry(entry) === name);

interface AgentGrants {
  /** The grants of the version that is being edited. */
  current: Entry[];
  /** A grant that the draft has dropped comes back with the terms that it has in the live version. */
  live: Entry[];
}

export function changeAgentGrants(
  { current, live }: AgentGrants,
  { add = [], remove = [] }: { add?: GrantChange[] | undefined; remove?: string[] | undefined },
  loosen: string[],
): Entry[] {
  const held = new Map(current.map((entry) => [nameOfEntry(entry), entry]));
  for (const [index, change] of add.entries()) {
    const name = nameOfEntry(change);
    held.set(name, changeGrant(held.get(name) ?? find(live, name), change, loosen, `agent.add.${index}`));
  }
  for (const name of remove)
    if (!held.delete(name)) throw invalidField("agent.remove", `the agent does not hold ${name}`);
  return [...held.values()];
}

interface Stage<Resource> {
  name: string;
  call?: string | undefined;
  resources?: Resource[] | undefined;
}

/**
 * Finds a stage's earlier grant of a resource. A stage may have been renamed, or the resource moved, so the terms of
 * another stage count if this one had no such grant.
 */
function findStageGrant(versions: Stage<Entry>[][], stage: string, name: string): Entry | undefined {
  for (const stages of versions) {
    const holding = stages.flatMap(({ name: at, call, resources = [] }) => {
      const entry = call === name ? call : find(resources, name);
      return entry ? [{ at, entry }] : [];
    });
    const found = holding.find(({ at }) => at === stage) ?? holding.find(({ entry }) => typeof entry !== "string");
    if (holding.length > 0) return found?.entry;
  }
  return undefined;
}

/** Returns the stages with their grants' terms. `versions` has the stages that are being edited, then the live ones. */
export const changeStageGrants = <Written extends Stage<GrantChange>>(
  versions: Stage<Entry>[][],
  stages: Written[],
  loosen: string[],
) =>
  stages.map(({ resources, ...stage }, index) => {
    const { name, call } = stage;
    const path = `script.stages.${index}`;
    if (call && typeof findStageGrant(versions, name, call) === "object" && !loosen.includes(call))
      throw invalidField(
        `${path}.call`,
        `${call} has terms in this script, and a stage with call has none, so nothing was saved. Keep it in the resources of a model's stage, or if the person asked for this, name it in loosen`,
      );
    const changed = resources?.map((change, at) =>
      changeGrant(findStageGrant(versions, name, nameOfEntry(change)), change, loosen, `${path}.resources.${at}`),
    );
    return { ...stage, resources: changed };
  });
