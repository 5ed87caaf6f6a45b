// Applies a file's operations as far as a token may: it authors, tightens, proves reads and asks for the proofs of
// writes.

import { whyReadOnly, whyTokenMayNotTry } from "../../access/index.ts";
import { isLower } from "../../catalog/operations.ts";
import type { ConfiguredConnection, ConfiguredOperation } from "../../configuration/schema.ts";
import { isRedefinedByPerson } from "../../connections/operations/define.ts";
import { whyTokenMayNotTurnOn } from "../../connections/operations/enable.ts";
import { connectorOf } from "../../kinds/registry.ts";
import { invalidField } from "../../platform/errors.ts";
import { didYouMean } from "../../platform/spelling.ts";
import type { Applying } from "./applying.ts";
import { within } from "./faults.ts";
import type { Placed } from "./read.ts";
import { isSame, toYaml } from "./render.ts";
import { difference } from "./report.ts";
import type { ServerOperation } from "./server.ts";

type Connection = Placed<ConfiguredConnection>;
type Subject = ReturnType<typeof listSubjects>[number];

/**
 * Pairs each operation in the file with its exported state, its API route, its console page and its place in the file.
 */
function listSubjects({ before }: Applying, connection: Connection) {
  const existing = before.configuration.connections.find(({ name }) => name === connection.name);
  const exported = new Map(existing?.operations.map((operation) => [operation.name, operation]));
  return connection.operations.map((wanted: ConfiguredOperation, index) => ({
    wanted,
    connection,
    exported: exported.get(wanted.name),
    reference: `${connection.name}.${wanted.name}`,
    route: `/connections/${connection.name}/operations/${wanted.name}`,
    page: `/connections/${connection.name}?tab=operations&operation=${wanted.name}`,
    place: within(connection.place, `operations.${index}`),
  }));
}

/**
 * Authors each operation whose definition differs. Returns the names that were `redefined`, and the `stale` ones that
 * failed.
 */
export async function authorOperations(
  applying: Applying,
  connection: Connection,
  onServer: Map<string, ServerOperation>,
) {
  const { server, report } = applying;
  const [redefined, stale] = [new Set<string>(), new Set<string>()];
  for (const { wanted, exported, reference, route, page, place } of listSubjects(applying, connection)) {
    const { name, definition } = wanted;
    if (!definition || isSame(definition, exported?.definition)) continue;
    const state = onServer.get(name)?.state;
    const details = state ? difference(toYaml(exported?.definition ?? {}), toYaml(definition)) : [];
    if (state && isRedefinedByPerson({ state })) report.wait(`Redefine ${reference}, which is ${state}`, page, details);
    else {
      const about = { place: within(place, "definition"), page, details };
      const made = await report.make(`Author ${reference}`, about, () => server.ask("PUT", route, definition));
      (made ? redefined : stale).add(name);
    }
  }
  return { redefined, stale };
}

/**
 * Raises the class and money mark, and reports other differences. Returns whether the class is now at least the file's.
 */
async function applyMarks({ server, report }: Applying, subject: Subject, now: ServerOperation) {
  const { wanted, reference, route, page } = subject;
  const { money, class: wantedClass = money ? "high" : now.class } = wanted;
  const raise = () => server.ask("PATCH", route, { class: wantedClass, ...(money && { money }) });
  const isTooLow = isLower(now.class, wantedClass) || (money && !now.money);
  if (isTooLow && !(await report.make(`Mark ${reference} as ${money ? "money" : wantedClass}`, subject, raise)))
    return false;
  // A built-in sets its own money marks, so the file need not repeat them.
  if (now.money && !money && !connectorOf(subject.connection).integration)
    report.wait(`Clear the money mark of ${reference}`, page);
  if (isLower(wantedClass, now.class))
    report.wait(`Lower the class of ${reference} from ${now.class} to ${wantedClass}`, page);
  const [was, next] = [now, wanted].map(({ alwaysAsk, sentence }) => toYaml({ alwaysAsk, sentence }));
  if (was !== next) report.wait(`Change how ${reference} is approved`, page, difference(was ?? "", next ?? ""));
  return true;
}

/** Makes the body check strict, or reports that a person must relax it. */
async function applyBodyCheck({ server, report }: Applying, subject: Subject, now: ServerOperation | undefined) {
  const {
    wanted: { bodyCheck },
    reference,
    route,
    page,
  } = subject;
  if (bodyCheck === (now?.bodyCheck ?? "strict")) return;
  if (bodyCheck === "relaxed") return report.wait(`Relax the body check of ${reference}`, page);
  await report.make(`Make the body check of ${reference} strict`, subject, () =>
    server.ask("PATCH", route, { bodyCheck }),
  );
}

/**
 * Returns why `apply` leaves an operation's proof to a person. It asks the server's own rules instead of trying, so that a
 * dry run gives the same answer. `now` is undefined in the dry run of a connection that does not exist yet.
 */
function whyProofNeedsPerson({ wanted, connection }: Subject, now: ServerOperation | undefined, writes: boolean) {
  // These three rules are `apply`'s own. For a write, the server would accept the request and hold a real write.
  if (now && now.state !== "candidate") return `It is ${now.state}.`;
  if (writes && wanted.class === "read") return "Its class must be lowered first.";
  if (wanted.bodyCheck === "relaxed" && now?.bodyCheck !== "relaxed") return "Its body check must be relaxed first.";
  const connector = connectorOf(connection);
  const source = wanted.definition ? "authored" : (now?.source ?? "served");
  const operation = { class: writes ? "high" : "read", state: "candidate", provedAt: null, source } as const;
  const refusal = whyTokenMayNotTurnOn(connector) ?? whyReadOnly({ connection, operation });
  return (refusal ?? whyTokenMayNotTry(connector, operation, { isProof: true }))?.message;
}

/** Proves a read, asks for the proof of a write, or reports that a person must enable the operation. */
async function enable(applying: Applying, subject: Subject, now: ServerOperation | undefined, redefined: boolean) {
  const { server, report, before } = applying;
  const { wanted, connection, exported, reference, route, page } = subject;
  const input = wanted.proofInput;
  const writes = wanted.money || [now?.class, wanted.class].some((each) => each && each !== "read");
  const prove = (more = {}) => server.ask("POST", `${route}/enable`, { input, ...more });
  if (now?.state === "enabled") {
    // Probes reuse a read's proof input, so a changed input is proved again.
    if (writes || connectorOf(connection).provesByAccount || isSame(input, {}) || isSame(input, exported?.proofInput))
      return;
    return void (await report.make(`Prove ${reference} with its new input`, subject, prove));
  }
  const why = whyProofNeedsPerson(subject, now, writes);
  if (why) return report.wait(`Enable ${reference}`, page, [why, `Its proof's input: ${JSON.stringify(input)}`]);
  const how = now || wanted.class ? "by a real read" : "by a real read, or ask for its proof if it writes";
  if (!writes) return void (await report.make(`Enable ${reference}, ${how}`, subject, prove));

  const environment = connection.test ? "test" : "live";
  const approve = `Approve the proof of ${reference}, which is a real write in ${connection.test ? "Test" : "Live"}`;
  const last = before.proofs.find((proof) => proof.operation === reference && isSame(proof.input, input));
  if (last && !redefined && !["expired", "cancelled"].includes(last.status))
    return last.status === "pending"
      ? report.wait(approve, last.approvalUrl)
      : report.wait(`Enable ${reference}`, page, [
          `A proof with this input is ${last.status}, so it is not asked for again.`,
        ]);
  let link = "/approvals";
  const asked = await report.make(`Ask for the proof of ${reference}`, subject, async () => {
    link = String((await prove({ environment })).approvalUrl);
  });
  if (asked) report.wait(approve, link);
}

interface Progress extends Awaited<ReturnType<typeof authorOperations>> {
  /** A dry run skipped a step that would have added operations, so the server's list lacks them. */
  isIncomplete: boolean;
  /** The connection is enabled and signed in, and its endpoints match the file. */
  callable: boolean;
}

/** Brings each operation's marks and state in line with the file. */
export async function applyOperations(
  applying: Applying,
  connection: Connection,
  onServer: Map<string, ServerOperation>,
  { redefined, stale, isIncomplete, callable }: Progress,
): Promise<void> {
  const { server, report } = applying;
  for (const subject of listSubjects(applying, connection)) {
    const { wanted, reference, route, page, place } = subject;
    const now = onServer.get(wanted.name);
    if (!now && !isIncomplete) {
      const message = `${connection.name} offers no ${wanted.name}.${didYouMean(wanted.name, [...onServer.keys()]) || " Set discover, or give its definition."}`;
      if (callable && !stale.has(wanted.name)) report.fail(place, `Find ${reference}`, invalidField("name", message));
      continue;
    }
    await applyBodyCheck(applying, subject, now);
    // A GET that writes must never be proved as a read.
    const isMarked = !now || (await applyMarks(applying, subject, now));
    if (wanted.state === "enabled") {
      if (callable && isMarked && !stale.has(wanted.name))
        await enable(applying, subject, now, redefined.has(wanted.name));
    } else if (wanted.state === (now?.state ?? "candidate")) continue;
    else if (now?.state === "blocked") report.wait(`Unblock ${reference}`, page);
    else if (wanted.state === "candidate") report.onlyOnServer(`${reference} is ${now?.state}`, page);
    else if (wanted.state === "blocked")
      await report.make(`Block ${reference}`, subject, () => server.ask("POST", `${route}/block`));
    else await report.make(`Revoke ${reference}`, subject, () => server.ask("POST", `${route}/revoke`));
  }
}
