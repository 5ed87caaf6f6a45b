// Puts to a connection's file the checks that the server would, before anything is changed.
import type {
  ConfiguredConnection,
  ConfiguredEndpoint,
  ConfiguredOperation,
} from "../../actions/configuration/schema.ts";
import { checkFitsKind } from "../../actions/connections/edit.ts";
import { endpointFields, mergeEndpoint } from "../../actions/connections/endpoint-merge.ts";
import { authoredCandidate, authoredSchema } from "../../kinds/api/authored.ts";
import { readStatement } from "../../kinds/postgres/statement.ts";
import { connectors, type Kind } from "../../kinds/registry.ts";
import { invalidInput } from "../../platform/errors.ts";
import { parseInput } from "../../platform/input.ts";
import { defaultLimits } from "../../platform/limits.ts";
import { type Faults, type Place, within } from "./faults.ts";
import type { Placed } from "./read.ts";
import { resolved, secretsIn } from "./variables.ts";

/** A file from a pull request must not be able to send the token, or the server's key, to an address of its choosing. */
const OWN_VARIABLE = /^COUNTERSIGN_(?!_)/i;

/** Also spells the address and the settings as the server will, so that they compare equal afterwards. */
async function checkEndpoint(
  kind: Kind,
  endpoint: ConfiguredEndpoint,
  sendsSecrets: boolean,
  place: Place,
  faults: Faults,
) {
  let readable = true;
  for (const { path, variable, mustBeVariable } of secretsIn(endpoint)) {
    const fault = (message: string) => {
      faults.add(place, path, `${path}: ${message}`);
      readable = false;
    };
    if (!variable) {
      if (mustBeVariable) fault(`must be a variable, such as \${FINANCE__TOKEN}. Take the secret out of the file`);
    } else if (OWN_VARIABLE.test(variable)) fault(`${variable} is Countersign's own, and is sent nowhere. Use another`);
    else if (process.env[variable] === undefined) {
      if (sendsSecrets) fault(`the variable ${variable} is not set. Set it to the secret`);
      readable = false;
    }
  }
  await faults.check(place, () => {
    const read = connectors[kind].readAddress(endpoint.address);
    if (read.credential)
      throw invalidInput([{ path: "address", message: "holds a login. Give that as a credential, with a variable" }]);
    const { address, fixedParameters, settings } = endpoint;
    const fields = readable ? resolved(endpoint) : { address, fixedParameters, settings };
    const { after } = mergeEndpoint(kind, undefined, parseInput(endpointFields, fields));
    Object.assign(endpoint, { address: after.address, settings: after.settings });
    if (read.tlsMode) endpoint.tls = { ...endpoint.tls, mode: read.tlsMode };
  });
}

/**
 * A file that names no TLS mode agrees with a database connection that has the mode which it got by default: `verify-full`,
 * or `prefer` if it was made before that was the default.
 */
function adoptDefaultTlsMode(wanted: ConfiguredEndpoint | null, existing: ConfiguredEndpoint | null | undefined) {
  const mode = existing?.tls?.mode;
  if (!wanted || wanted.tls?.mode || wanted.address !== existing?.address) return;
  if (mode === "verify-full" || mode === "prefer") wanted.tls = { ...wanted.tls, mode };
}

async function checkDefinition({ kind, address }: ConfiguredConnection, { name, definition }: ConfiguredOperation) {
  if (!definition) return;
  if (kind === "postgres") return void (await readStatement(definition.sql ?? ""));
  if (kind !== "api")
    throw invalidInput([{ path: "", message: `an operation of a ${kind} connection has no definition` }]);
  const destination = { address, credential: null, fixedParameters: [], settings: {} };
  authoredCandidate(name, parseInput(authoredSchema, definition), { destination, basePath: "", limits: defaultLimits });
}

export async function checkConnection(
  wanted: Placed<ConfiguredConnection>,
  existing: ConfiguredConnection | undefined,
  sendsSecrets: boolean,
  faults: Faults,
): Promise<void> {
  const { kind, place, test } = wanted;
  if (existing && existing.kind !== kind)
    return faults.add(place, "kind", `kind: is ${existing.kind} on the server, and cannot change. Use another name`);
  await faults.check(place, () => checkFitsKind(kind, wanted));
  await checkEndpoint(kind, wanted, sendsSecrets, place, faults);
  if (test) await checkEndpoint(kind, test, sendsSecrets, within(place, "test"), faults);
  adoptDefaultTlsMode(wanted, existing);
  adoptDefaultTlsMode(test, existing?.test);
  wanted.approvers?.sort();

  const names = new Set<string>();
  for (const [index, operation] of wanted.operations.entries()) {
    const own = within(place, `operations.${index}`);
    if (names.has(operation.name)) faults.add(own, "name", `${operation.name} is listed twice. Keep one`);
    names.add(operation.name);
    if (operation.money && (operation.class ?? "high") !== "high")
      faults.add(own, "class", "class: is high for an operation that is money");
    await faults.check(within(own, "definition"), () => checkDefinition(wanted, operation));
  }
}
