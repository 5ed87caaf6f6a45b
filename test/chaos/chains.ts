// A run that makes chains of writes. Each step after a chain's first uses values that the upstream gave to earlier steps.
import { seeThrough, startRun } from "./follow.ts";

const USES = { path: 1, body: 1, "path body": 1 };

/** `parent` is the write whose id is in the path. `found` names, for fields of the body, the writes that they come from. */
function stepsOf(random, chain, amount) {
  const length = random.pick(`length ${chain}`, [2, 3]);
  return Array.from({ length }, (_, step) => {
    const [key, first, previous] = [step, 0, step - 1].map((number) => `${chain}-${number}`);
    const uses = step > 0 ? random.weighted(`uses ${key}`, USES) : "";
    return {
      key,
      connection: random.pick(`connection ${key}`, ["books", "desk"]),
      asked: { amount },
      parent: uses.includes("path") ? previous : undefined,
      found: uses.includes("body") ? { id: first, number: previous } : undefined,
    };
  });
}

function lineOf({ key, connection, asked: { amount }, parent, found }) {
  const ref = (source, field) => `writes.ref(made["${source}"], "${field}")`;
  const inBody = found ? `found: { id: ${ref(found.id, "id")}, number: ${ref(found.number, "number")} }` : "";
  const [operation, inPath] = parent ? ["note", `parent: ${ref(parent, "id")}, `] : ["pay", ""];
  return `made["${key}"] = await api.${connection}.${operation}({ ${inPath}key: "${key}", body: { amount: ${amount}, ${inBody} } });`;
}

/** The chains' steps take turns, so the write just before a step is often another chain's. */
export async function oneRunOfChains(run, index) {
  const { random, record } = run;
  const length = random.pick(`chains ${index}`, [1, 2, 2, 3]);
  const steps = Array.from({ length }, (_, chain) => stepsOf(random, `k${index}-${chain}`, index))
    .flat()
    .sort((one, other) => Number(one.key.at(-1)) - Number(other.key.at(-1)));
  record.steps.push(...steps);
  const ran = await startRun(run, ["const made = {};", ...steps.map(lineOf)].join("\n"));
  if (ran?.status !== "succeeded") return;
  record.chainRuns.push({ runId: ran.runId, chains: length });
  await seeThrough(run, ran.runId);
}
