// Has Prism check the requests that each built-in makes against its provider's own description.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { images } from "./images.ts";
import { complaintsOf, operationsAt, readDescription } from "./prism.ts";
import { requestsOf } from "./recording.ts";
import { sevdesk } from "./sevdesk.ts";

/**
 * Each has its `integration`, the `file` of its description, the `calls` to make, and an `answer` to each request.
 * `departures` are the complaints that are expected, each with its reason. One that no longer comes is a fault too.
 */
const PROVIDERS = [sevdesk, images];

export const providersFolderOf = (folder) =>
  [resolve(folder), resolve(folder, "../providers")].find((each) =>
    PROVIDERS.some(({ file }) => existsSync(join(each, file))),
  );

/** A path that is spelled out goes before one with a parameter in that place. */
const describedPath = ({ paths }, method, path) =>
  Object.keys(paths)
    .filter((each) => paths[each][method.toLowerCase()])
    .toSorted((a, b) => a.split("{").length - b.split("{").length)
    .find((each) => new RegExp(`^${each.replace(/\{\w+\}/g, "[^/]+")}$`).test(path));

async function refusesSpoiled(operations, request, basePath) {
  const { headers, body } = request;
  const spoiled = /json/.test(headers["content-type"]) ? "[1]" : body.replaceAll(' name="', ' name="no_');
  return (await complaintsOf(operations, { ...request, body: spoiled }, basePath)).length > 0;
}

async function check(folder, provider) {
  const { integration, file, calls, departures = [] } = provider;
  const description = readDescription(join(folder, file));
  const basePath = new URL(integration.address).pathname;
  const faults = Object.keys(integration.methods)
    .filter((name) => !calls.some(([called]) => called === name))
    .map((name) => `No call covers ${name}.`);
  const met = new Set();
  const counts = { passed: 0, departing: 0, undescribed: 0 };

  for (const request of await requestsOf(provider)) {
    const { method, url, body } = request;
    const path = new URL(url).pathname.slice(basePath.length);
    const described = describedPath(description, method, path);
    const operations = described && (await operationsAt(description, described, method));
    const complaints = described ? await complaintsOf(operations, request, basePath) : ["is not described"];
    counts[described ? (complaints.length > 0 ? "departing" : "passed") : "undescribed"]++;
    for (const line of complaints.map((complaint) => `${method} ${path} ${complaint}`)) {
      const departure = departures.find(([pattern]) => pattern.test(line));
      if (departure) met.add(departure);
      else faults.push(line);
    }
    if (body && complaints.length === 0 && !(await refusesSpoiled(operations, request, basePath)))
      faults.push(`${method} ${path} passes even when it is spoiled, so Prism is not looking.`);
  }
  for (const departure of departures) if (!met.has(departure)) faults.push(`No request departs as ${departure[0]}.`);

  console.log(
    `${integration.title} against ${file}: Prism passed ${counts.passed} requests, ${counts.departing} depart from the description, and ${counts.undescribed} are to routes that it lacks.`,
  );
  for (const [, reason] of met) console.log(`  departure: ${reason}`);
  for (const fault of new Set(faults)) console.log(`  FAULT: ${fault}`);
  return { requests: counts.passed + counts.departing, faults: new Set(faults).size };
}

export const checkBuiltIns = (folder) =>
  Array.fromAsync(
    PROVIDERS.filter(({ file }) => existsSync(join(folder, file))),
    (provider) => check(folder, provider),
  );
