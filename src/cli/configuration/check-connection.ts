// Validates a connection's file before anything is changed, by calling the functions with which the server validates
// it.

import type { ConfiguredConnection, ConfiguredEndpoint, ConfiguredOperation } from "../../configuration/schema.ts";
import { checkFitsKind, endpointFields, mergeEndpoint } from "../../connections/endpoint-merge.ts";
import { connectors, type Kind } from "../../kinds/registry.ts";
import { invalidField } from "../../platform/errors.ts";
import { parseInput } from "../../platform/input.ts";
import { type Faults, type Place, within } from "./faults.ts";
import type { Placed } from "./read.ts";
import { listSecrets, resolveVariables } from "./variables.ts";

/** A file from a pull request must not be able to send the token, or the server's key, to an address of its choosing. */
const OWN_VARIABLE = /^COUNTERSIGN_(?!_)/i;

/**
 * Validates one environment, and normalizes its address and settings as the server will, so that they compare equal
 * later.
 */
async function checkEndpoint(
  kind: Kind,
  endpoint: ConfiguredEndpoint,
  sendsSecrets: boolean,
  place: Place,
  faults: Faults,
) {
  let readable = true;
  for (const { path, variable, mustBeVariable } of listSecrets(endpoint)) {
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
    if (read.credential) throw invalidField("address", "holds a login. Give that as a credential, with a variable");
    const { address, fixedParameters, settings } = endpoint;
    const fields = readable ? resolveVariables(endpoint) : { address, fixedParameters, settings };
    const { after } = mergeEndpoint(connectors[kind], undefined, parseInput(endpointFields, fields));
    Object.assign(endpoint, { address: after.address, settings: after.settings });
    if (read.tlsMode) endpoint.tls = { ...endpoint.tls, mode: read.tlsMode };
  });
}

/** Makes a file that names no TLS mode match an existing connection whose mode is one of its kind's defaults. */
function adoptDefaultTlsMode(kind: Kind, wanted: ConfiguredEndpoint | null, existing?: ConfiguredEndpoint | null) {
  const mode = existing?.tls?.mode;
  if (!wanted || wanted.tls?.mode || wanted.address !== existing?.address) return;
  if (connectors[kind].tlsModes?.defaults.includes(mode)) wanted.tls = { ...wanted.tls, mode };
}

function checkDefinition({ kind, address }: ConfiguredConnection, { name, definition }: ConfiguredOperation) {
  const { checkAuthored } = connectors[kind];
  if (definition && !checkAuthored) throw invalidField("", `an operation of a ${kind} connection has no definition`);
  return definition && checkAuthored?.(name, definition, address);
}

/** Adds every error in a connection's file to `faults`. With `sendsSecrets`, an unset variable is an error too. */
export async function checkConnection(
  wanted: Placed<ConfiguredConnection>,
  existing: ConfiguredConnection | undefined,
  sendsSecrets: boolean,
  faults: Faults,
): Promise<void> {
  const { kind, place, test } = wanted;
  if (existing && existing.kind !== kind)
    return faults.add(place, "kind", `kind: is ${existing.kind} on the server, and cannot change. Use another name`);
  await faults.check(place, () => checkFitsKind(connectors[kind], wanted));
  await checkEndpoint(kind, wanted, sendsSecrets, place, faults);
  if (test) await checkEndpoint(kind, test, sendsSecrets, within(place, "test"), faults);
  adoptDefaultTlsMode(kind, wanted, existing);
  adoptDefaultTlsMode(kind, test, existing?.test);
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
