import type { ConfiguredConnection } from "../../configuration/schema.ts";
import { needsBrowserSignIn } from "../../kinds/credential.ts";
import { connectors } from "../../kinds/registry.ts";
import { applyOperations, authorOperations } from "./apply-operations.ts";
import type { Applying } from "./applying.ts";
import { within } from "./faults.ts";
import type { Placed } from "./read.ts";
import { isSame, toYaml } from "./render.ts";
import { difference } from "./report.ts";
import type { ServerOperation } from "./server.ts";
import { listSecrets, maskSecrets, resolveVariables } from "./variables.ts";

type Connection = Placed<ConfiguredConnection>;

const locate = ({ name, place }: Connection) => ({ place, page: `/connections/${name}` });

const maskedEndpoints = (connection: ConfiguredConnection) => ({
  ...maskSecrets(connection),
  test: connection.test && maskSecrets(connection.test),
});

const SETTINGS = ["provider", "accessLevel", "rateLimit", "successCondition", "probeMinutes", "alwaysAsk"] as const;
const settingsOf = (connection: ConfiguredConnection) =>
  Object.fromEntries(SETTINGS.map((key) => [key, connection[key]]));

/** Says where each secret will be sent, so that whoever reads a dry run can check it. */
const describeSecrets = ({ test, ...live }: ConfiguredConnection) =>
  [live, ...(test ? [test] : [])].flatMap((endpoint) =>
    listSecrets(endpoint).flatMap(({ variable }) =>
      variable ? `${variable}${variable in process.env ? "" : " (not set)"} is for ${endpoint.address}` : [],
    ),
  );

function create({ server, report }: Applying, wanted: Connection): Promise<boolean> {
  const { name, kind, test } = wanted;
  const body = { name, kind, ...resolveVariables(wanted), test: test && resolveVariables(test), ...settingsOf(wanted) };
  const about = { ...locate(wanted), details: describeSecrets(wanted) };
  return report.make(`Create the connection ${name}`, about, () => server.ask("POST", "/connections", body));
}

/**
 * Tightens the connection, rotates its credential if asked, and reports other differences. Returns whether its
 * endpoints match the file.
 */
async function update(
  { server, report }: Applying,
  wanted: Connection,
  existing: ConfiguredConnection,
  rotate: boolean,
) {
  const { name, test, accessLevel } = wanted;
  const about = locate(wanted);
  const patch = (body: object) => () => server.ask("PATCH", `/connections/${name}`, body);
  const tightens = accessLevel === "read" && existing.accessLevel === "write";
  if (tightens) await report.make(`Allow only reads on ${name}`, about, patch({ accessLevel }));

  const fieldsOf = (connection: ConfiguredConnection): Record<string, unknown> => ({
    ...maskedEndpoints(connection),
    ...settingsOf(connection),
    ...(tightens && { accessLevel }),
  });
  const [was, next] = [fieldsOf(existing), fieldsOf(wanted)];
  for (const key of Object.keys(next).filter((each) => !isSame(was[each], next[each])))
    report.wait(
      `Change ${key} of ${name}`,
      about.page,
      difference(toYaml({ [key]: was[key] }), toYaml({ [key]: next[key] })),
    );

  // A credential that is meant for a new address must not reach the old one.
  const hasSameEndpoints = isSame(maskedEndpoints(wanted), maskedEndpoints(existing));
  if (rotate && hasSameEndpoints && (wanted.credential || test?.credential)) {
    const credentialOf = (endpoint: typeof test) =>
      endpoint?.credential ? { credential: resolveVariables(endpoint).credential } : undefined;
    const body = { ...credentialOf(wanted), test: credentialOf(test) };
    await report.make(`Rotate the credential of ${name}`, { ...about, details: describeSecrets(wanted) }, patch(body));
  }
  return hasSameEndpoints;
}

/**
 * Runs Discover if its source is new or operations are missing. Returns whether it succeeded, or undefined if it was
 * not due.
 */
function discoverIfDue(
  applying: Applying,
  wanted: Connection,
  existing: ConfiguredConnection | undefined,
  lacksOperations: boolean,
) {
  const { name, kind, discover, address, place } = wanted;
  const urlOf = (given: typeof discover | undefined) =>
    typeof given === "string" ? new URL(given, address).href : undefined;
  const { hasDescription, hasFixedOperations, provesByAccount } = connectors[kind];
  const url = hasDescription && urlOf(discover);
  const isNew = discover && !hasFixedOperations && (!existing?.discover || (url && url !== urlOf(existing.discover)));
  // A built-in lists its methods during its account call, which may have failed when the connection was created.
  if (!isNew && !(lacksOperations && (discover || (existing && provesByAccount)))) return undefined;
  const about = { ...locate(wanted), place: within(place, "discover") };
  return applying.report.make(`Discover ${name}`, about, () =>
    applying.server.ask("POST", `/connections/${name}/discover`, { url }),
  );
}

/** Applies one connection's file. `known` has the operations that the server had before this run. */
export async function applyConnection(
  applying: Applying,
  wanted: Connection,
  known: Map<string, ServerOperation>,
  rotate: boolean,
): Promise<void> {
  const { server, report, before, missing } = applying;
  const { name, operations, credential } = wanted;
  const about = locate(wanted);
  const existing = before.configuration.connections.find((each) => each.name === name);
  if (!existing && !(await create(applying, wanted))) return void missing.add(name);
  const hasSameEndpoints = !existing || (await update(applying, wanted, existing, rotate));
  const exists = existing !== undefined || !report.dryRun;

  const signsIn = exists ? await server.needsSignIn(name) : needsBrowserSignIn(credential?.type);
  if (signsIn) report.wait(`Sign in to ${name}, or give it a new credential. Then apply again`, about.page);
  if (existing?.disabled && !wanted.disabled)
    report.wait(`Enable the connection ${name}. Then apply again`, about.page);
  let callable = hasSameEndpoints && !signsIn && !existing?.disabled;

  // Authoring comes before Discover, so that an authored operation keeps its name and does not gain the description's
  // base path.
  const authored = await authorOperations(applying, wanted, known);
  const lacksOperations = operations.some((each) => !each.definition && !known.has(each.name));
  const discovered = callable ? await discoverIfDue(applying, wanted, existing, lacksOperations) : undefined;
  callable &&= discovered !== false;
  const onServer = report.dryRun ? known : await server.listOperations(name);
  const isIncomplete = report.dryRun && (!existing || discovered === true || authored.redefined.size > 0);
  await applyOperations(applying, wanted, onServer, { ...authored, isIncomplete, callable });
  for (const each of isIncomplete ? [] : operations) if (!onServer.has(each.name)) missing.add(`${name}.${each.name}`);

  const listed = new Set(operations.map((each) => each.name));
  for (const { name: operation, state } of existing?.operations.filter((each) => !listed.has(each.name)) ?? [])
    report.onlyOnServer(`${name}.${operation} (${state})`, `${about.page}?tab=operations&operation=${operation}`);
  for (const key of ["approvers", "accountCheck"] as const) {
    const [was, next] = [existing?.[key] ?? null, wanted[key]];
    if (!isSame(was, next))
      report.wait(`Change ${key} of ${name}`, about.page, difference(toYaml({ [key]: was }), toYaml({ [key]: next })));
  }
  if (wanted.disabled && !existing?.disabled)
    await report.make(`Disable ${name}`, about, () => server.ask("POST", `/connections/${name}/disable`));
}
