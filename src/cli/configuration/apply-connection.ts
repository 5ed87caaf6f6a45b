import type { ConfiguredConnection } from "../../actions/configuration/schema.ts";
import { isBuiltIn } from "../../sandbox/protocol.ts";
import { applyOperations, author } from "./apply-operations.ts";
import type { Applying } from "./applying.ts";
import { within } from "./faults.ts";
import type { Placed } from "./read.ts";
import { isSame, yamlOf } from "./render.ts";
import { difference } from "./report.ts";
import type { ServerOperation } from "./server.ts";
import { masked, resolved, secretsIn } from "./variables.ts";

type Connection = Placed<ConfiguredConnection>;

const aboutOf = ({ name, place }: Connection) => ({ place, page: `/connections/${name}` });

const endpointsOf = (connection: ConfiguredConnection) => ({
  ...masked(connection),
  test: connection.test && masked(connection.test),
});

const SETTINGS = ["provider", "accessLevel", "rateLimit", "successCondition", "probeMinutes", "alwaysAsk"] as const;
const settingsOf = (connection: ConfiguredConnection) =>
  Object.fromEntries(SETTINGS.map((key) => [key, connection[key]]));

/** So that whoever reads a dry run sees where each secret would go. */
const secretsSent = ({ test, ...live }: ConfiguredConnection) =>
  [live, ...(test ? [test] : [])].flatMap((endpoint) =>
    secretsIn(endpoint).flatMap(({ variable }) =>
      variable ? `${variable}${variable in process.env ? "" : " (not set)"} is for ${endpoint.address}` : [],
    ),
  );

function create({ server, report }: Applying, wanted: Connection): Promise<boolean> {
  const { name, kind, test } = wanted;
  const body = { name, kind, ...resolved(wanted), test: test && resolved(test), ...settingsOf(wanted) };
  const about = { ...aboutOf(wanted), details: secretsSent(wanted) };
  return report.make(`Create the connection ${name}`, about, () => server.ask("POST", "/connections", body));
}

/** Tells whether the connection leads where its file says. */
async function update(
  { server, report }: Applying,
  wanted: Connection,
  existing: ConfiguredConnection,
  rotate: boolean,
) {
  const { name, test, accessLevel } = wanted;
  const about = aboutOf(wanted);
  const patch = (body: object) => () => server.ask("PATCH", `/connections/${name}`, body);
  const tightens = accessLevel === "read" && existing.accessLevel === "write";
  if (tightens) await report.make(`Allow only reads on ${name}`, about, patch({ accessLevel }));

  const fieldsOf = (connection: ConfiguredConnection): Record<string, unknown> => ({
    ...endpointsOf(connection),
    ...settingsOf(connection),
    ...(tightens && { accessLevel }),
  });
  const [was, next] = [fieldsOf(existing), fieldsOf(wanted)];
  for (const key of Object.keys(next).filter((each) => !isSame(was[each], next[each])))
    report.wait(
      `Change ${key} of ${name}`,
      about.page,
      difference(yamlOf({ [key]: was[key] }), yamlOf({ [key]: next[key] })),
    );

  // A credential that is meant for a new address must not reach the old one.
  const isThere = isSame(endpointsOf(wanted), endpointsOf(existing));
  if (rotate && isThere && (wanted.credential || test?.credential)) {
    const credentialOf = (endpoint: typeof test) =>
      endpoint?.credential ? { credential: resolved(endpoint).credential } : undefined;
    const body = { ...credentialOf(wanted), test: credentialOf(test) };
    await report.make(`Rotate the credential of ${name}`, { ...about, details: secretsSent(wanted) }, patch(body));
  }
  return isThere;
}

function discoverIfDue(
  applying: Applying,
  wanted: Connection,
  existing: ConfiguredConnection | undefined,
  lacksSome: boolean,
) {
  const { name, kind, discover, address, place } = wanted;
  const urlOf = (given: typeof discover | undefined) =>
    typeof given === "string" ? new URL(given, address).href : undefined;
  const url = kind === "api" ? urlOf(discover) : undefined;
  // The other kinds list their operations when they are created.
  const isNew =
    discover &&
    kind !== "knowledge" &&
    !isBuiltIn(kind) &&
    (!existing?.discover || (url && url !== urlOf(existing.discover)));
  if (!isNew && !(lacksSome && (discover || (existing && isBuiltIn(kind))))) return undefined;
  const about = { ...aboutOf(wanted), place: within(place, "discover") };
  return applying.report.make(`Discover ${name}`, about, () =>
    applying.server.ask("POST", `/connections/${name}/discover`, { url }),
  );
}

export async function applyConnection(
  applying: Applying,
  wanted: Connection,
  known: Map<string, ServerOperation>,
  rotate: boolean,
): Promise<void> {
  const { server, report, before, missing } = applying;
  const { name, operations, credential } = wanted;
  const about = aboutOf(wanted);
  const existing = before.configuration.connections.find((each) => each.name === name);
  if (!existing && !(await create(applying, wanted))) return void missing.add(name);
  const isThere = !existing || (await update(applying, wanted, existing, rotate));
  const isReal = existing !== undefined || !report.dryRun;

  const signsIn = isReal
    ? await server.needsSignIn(name)
    : /^oauth2_(authorization|discovered)/.test(String(credential?.type));
  if (signsIn) report.wait(`Sign in to ${name}, or give it a new credential. Then apply again`, about.page);
  if (existing?.disabled && !wanted.disabled)
    report.wait(`Enable the connection ${name}. Then apply again`, about.page);
  let callable = isThere && !signsIn && !existing?.disabled;

  // Before Discover, so that an authored operation keeps its name, and its path gets no base path that it did not have.
  const authored = await author(applying, wanted, known);
  const lacksSome = operations.some((each) => !each.definition && !known.has(each.name));
  const discovered = callable ? await discoverIfDue(applying, wanted, existing, lacksSome) : undefined;
  callable &&= discovered !== false;
  const onServer = report.dryRun ? known : await server.operationsOf(name);
  const foreseen = report.dryRun && (!existing || discovered === true || authored.redefined.size > 0);
  await applyOperations(applying, wanted, onServer, { ...authored, foreseen, callable });
  for (const each of foreseen ? [] : operations) if (!onServer.has(each.name)) missing.add(`${name}.${each.name}`);

  const listed = new Set(operations.map((each) => each.name));
  for (const { name: operation, state } of existing?.operations.filter((each) => !listed.has(each.name)) ?? [])
    report.onlyOnServer(`${name}.${operation} (${state})`, `${about.page}?tab=operations&operation=${operation}`);
  for (const key of ["approvers", "accountCheck"] as const) {
    const [was, next] = [existing?.[key] ?? null, wanted[key]];
    if (!isSame(was, next))
      report.wait(`Change ${key} of ${name}`, about.page, difference(yamlOf({ [key]: was }), yamlOf({ [key]: next })));
  }
  if (wanted.disabled && !existing?.disabled)
    await report.make(`Disable ${name}`, about, () => server.ask("POST", `/connections/${name}/disable`));
}
