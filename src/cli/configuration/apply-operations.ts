// Brings operations as near to their file as a token may: it authors, tightens, proves reads and asks for writes' proofs.
import type { ConfiguredConnection, ConfiguredOperation } from "../../actions/configuration/schema.ts";
import { isLower } from "../../catalog/operations.ts";
import { invalidInput } from "../../platform/errors.ts";
import { didYouMean } from "../../platform/spelling.ts";
import { isBuiltIn } from "../../sandbox/protocol.ts";
import type { Applying } from "./applying.ts";
import { within } from "./faults.ts";
import type { Placed } from "./read.ts";
import { isSame, yamlOf } from "./render.ts";
import { difference } from "./report.ts";
import type { ServerOperation } from "./server.ts";

type Connection = Placed<ConfiguredConnection>;
type Subject = ReturnType<typeof subjectsOf>[number];

function subjectsOf({ before }: Applying, connection: Connection) {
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

/** `redefined` now have the definition in their file, and `stale` could not be given it. */
export async function author(applying: Applying, connection: Connection, onServer: Map<string, ServerOperation>) {
  const { server, report } = applying;
  const [redefined, stale] = [new Set<string>(), new Set<string>()];
  for (const { wanted, exported, reference, route, page, place } of subjectsOf(applying, connection)) {
    const { name, definition } = wanted;
    if (!definition || isSame(definition, exported?.definition)) continue;
    const state = onServer.get(name)?.state;
    const details = state ? difference(yamlOf(exported?.definition ?? {}), yamlOf(definition)) : [];
    if (state && state !== "candidate") report.wait(`Redefine ${reference}, which is ${state}`, page, details);
    else {
      const about = { place: within(place, "definition"), page, details };
      const made = await report.make(`Author ${reference}`, about, () => server.ask("PUT", route, definition));
      (made ? redefined : stale).add(name);
    }
  }
  return { redefined, stale };
}

/** Tells whether its class is now at least as strict as its file has it. */
async function mark({ server, report }: Applying, subject: Subject, now: ServerOperation) {
  const { wanted, reference, route, page } = subject;
  const { money, class: wantedClass = money ? "high" : now.class } = wanted;
  const raise = () => server.ask("PATCH", route, { class: wantedClass, ...(money && { money }) });
  const isTooLow = isLower(now.class, wantedClass) || (money && !now.money);
  if (isTooLow && !(await report.make(`Mark ${reference} as ${money ? "money" : wantedClass}`, subject, raise)))
    return false;
  // A built-in's money mark is its own, and need not be repeated in the file.
  if (now.money && !money && !isBuiltIn(subject.connection.kind))
    report.wait(`Clear the money mark of ${reference}`, page);
  if (isLower(wantedClass, now.class))
    report.wait(`Lower the class of ${reference} from ${now.class} to ${wantedClass}`, page);
  const [was, next] = [now, wanted].map(({ alwaysAsk, sentence }) => yamlOf({ alwaysAsk, sentence }));
  if (was !== next) report.wait(`Change how ${reference} is approved`, page, difference(was ?? "", next ?? ""));
  return true;
}

/** Why a token does not try its proof. `now` is unknown in the dry run of a connection that does not exist yet. */
function needsPerson({ wanted, connection }: Subject, now: ServerOperation | undefined, writes: boolean) {
  const { kind, accessLevel } = connection;
  if (now && now.state !== "candidate") return `It is ${now.state}.`;
  if (isBuiltIn(kind)) return "A person turns on a built-in's methods.";
  if (writes && wanted.class === "read") return "Its class must be lowered first.";
  if (writes && accessLevel === "read") return "Its connection allows only reads.";
  if (writes) return kind === "postgres" ? "A person enables a SQL write." : undefined;
  if (kind === "mcp") return "A person makes the first call of an MCP tool.";
  const isServed = !wanted.definition && (now?.source ?? "served") === "served";
  return isServed ? undefined : "A person makes the first call of an authored or uploaded operation.";
}

async function enable(applying: Applying, subject: Subject, now: ServerOperation | undefined, redefined: boolean) {
  const { server, report, before } = applying;
  const { wanted, connection, exported, reference, route, page } = subject;
  const input = wanted.proofInput;
  const writes = wanted.money || [now?.class, wanted.class].some((each) => each && each !== "read");
  const prove = (more = {}) => server.ask("POST", `${route}/enable`, { input, ...more });
  if (now?.state === "enabled") {
    // A read's proof input is also what it is probed with.
    if (writes || isBuiltIn(connection.kind) || isSame(input, {}) || isSame(input, exported?.proofInput)) return;
    return void (await report.make(`Prove ${reference} with its new input`, subject, prove));
  }
  const why = needsPerson(subject, now, writes);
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

interface Progress extends Awaited<ReturnType<typeof author>> {
  /** A dry run has passed over what would have added operations. */
  foreseen: boolean;
  /** The connection is on, signed in, and leads where its file says. */
  callable: boolean;
}

export async function applyOperations(
  applying: Applying,
  connection: Connection,
  onServer: Map<string, ServerOperation>,
  { redefined, stale, foreseen, callable }: Progress,
): Promise<void> {
  const { server, report } = applying;
  for (const subject of subjectsOf(applying, connection)) {
    const { wanted, reference, route, page, place } = subject;
    const now = onServer.get(wanted.name);
    if (!now && !foreseen) {
      const message = `${connection.name} offers no ${wanted.name}.${didYouMean(wanted.name, [...onServer.keys()]) || " Set discover, or give its definition."}`;
      if (callable && !stale.has(wanted.name))
        report.fail(place, `Find ${reference}`, invalidInput([{ path: "name", message }]));
      continue;
    }
    // A GET that writes must never be proved as a read.
    const isMarked = !now || (await mark(applying, subject, now));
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
