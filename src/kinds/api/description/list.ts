import { messageOf } from "../../../platform/errors.ts";
import type { Candidate, OperationClass } from "../../definition.ts";
import type { Entry } from "./dialects/outline.ts";
import { operationName, routeLabel } from "./names.ts";
import { readOperation } from "./operation.ts";
import type { Reading } from "./reading.ts";
import type { Server } from "./servers.ts";

export const MAX_SUMMARY = 200;
export const MAX_DESCRIPTION = 2000;

/** Returns the class that an operation starts with, judging by its HTTP method. */
export const startingClass = (method: string): OperationClass =>
  method === "GET" || method === "HEAD" ? "read" : "high";

/** Turns a value from a description into text that can be stored, of at most `max` characters. */
export const clipText = (value: unknown, max: number): string =>
  typeof value === "string"
    ? value
        .replace(/[\0\r]/g, "")
        .trim()
        .slice(0, max)
        .toWellFormed()
    : "";

const entryRoute = ({ method, path }: Entry) => clipText(`${method} ${path}`, MAX_DESCRIPTION);

/** Splits a candidate's route into its method and path. */
export function readRoute(route: string): { method: string; path: string } {
  const [, method = "", path = ""] = /^(\S*) (.*?)(?: \([\w$ ]+\))?$/s.exec(route) ?? [];
  return { method, path };
}

function otherHostReview(own: Server, usual: Server, address: string): NonNullable<Candidate["review"]> {
  if (!own.host || !usual.host || own.host === usual.host || own.host === new URL(address).host) return [];
  const message = `Its description puts it on ${own.host}, but calls go only to this connection's address. Make a connection for that host, and enable it there.`;
  return [{ code: "other_host", message }];
}

function readEntry(reading: Reading, entry: Entry, bases: { basePath: string; usualBasePath: string }) {
  const { method, path } = entry;
  try {
    return { definition: readOperation(reading, { ...entry.parts(), method, path, ...bases }), unsupported: null };
  } catch (error) {
    return { definition: null, unsupported: clipText(messageOf(error), MAX_DESCRIPTION) };
  }
}

/** Yields a candidate for each entry. An entry that cannot be read becomes an unsupported candidate. */
export function* listCandidates(
  reading: Reading,
  entries: Entry[],
  { address, usual, serverOf }: { address: string; usual: Server; serverOf(servers: unknown): Server | undefined },
): Generator<Candidate> {
  const byRoute = Map.groupBy(entries, entryRoute);
  const repeats = new Map<string, number>();
  for (const entry of entries) {
    const { method, path } = entry;
    const route = entryRoute(entry);
    const id = clipText(entry.id, MAX_SUMMARY);
    const name = operationName(id, method, path);
    // Discover recognizes an operation by its route, so operations that share a route get their names appended.
    const namedRoute = `${route} (${routeLabel(id, method, path)}`;
    const count = (repeats.get(namedRoute) ?? 0) + 1;
    repeats.set(namedRoute, count);
    const server = serverOf(entry.servers) ?? usual;
    const about = {
      name,
      route: byRoute.get(route)?.length === 1 ? route : `${namedRoute}${count > 1 ? ` ${count}` : ""})`,
      summary: clipText(entry.summary, MAX_SUMMARY),
      description: clipText(entry.description, MAX_DESCRIPTION),
      class: startingClass(method),
    };
    const read = readEntry(reading, entry, { basePath: server.basePath, usualBasePath: usual.basePath });
    const gaps = reading.description.gaps.take(name);
    const review = [...otherHostReview(server, usual, address), ...(read.definition ? gaps : [])].map(
      ({ code, message }) => ({ code, message: clipText(message, MAX_DESCRIPTION) }),
    );
    yield { ...about, review: review.length > 0 ? review : null, ...read };
  }
}
