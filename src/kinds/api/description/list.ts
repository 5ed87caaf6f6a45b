import { messageOf } from "../../../platform/errors.ts";
import type { Candidate, OperationClass } from "../../connector.ts";
import type { Entry } from "./dialects/outline.ts";
import { operationName } from "./names.ts";
import { readOperation } from "./operation.ts";
import type { Reading } from "./reading.ts";
import type { Server } from "./servers.ts";

export const MAX_SUMMARY = 200;
export const MAX_DESCRIPTION = 2000;

export const startingClass = (method: string): OperationClass =>
  method === "GET" || method === "HEAD" ? "read" : "high";

export const prose = (value: unknown, max: number): string =>
  typeof value === "string"
    ? value
        .replace(/[\0\r]/g, "")
        .trim()
        .slice(0, max)
        .toWellFormed()
    : "";

const routeOf = ({ method, path }: Entry) => prose(`${method} ${path}`, MAX_DESCRIPTION);

/** The method and path in a candidate's route. */
export function readRoute(route: string): { method: string; path: string } {
  const [, method = "", path = ""] = /^(\S*) (.*?)(?: \([\w$ ]+\))?$/s.exec(route) ?? [];
  return { method, path };
}

function reviewOf(own: Server, usual: Server, address: string): Candidate["review"] {
  if (!own.host || !usual.host || own.host === usual.host || own.host === new URL(address).host) return null;
  const message = `Its description puts it on ${own.host}, but calls go only to this connection's address. Make a connection for that host, and enable it there.`;
  return [{ code: "other_host", message: prose(message, MAX_DESCRIPTION) }];
}

export function* candidatesOf(
  reading: Reading,
  entries: Entry[],
  { address, usual, serverOf }: { address: string; usual: Server; serverOf(servers: unknown): Server | undefined },
): Generator<Candidate> {
  const sharing = Map.groupBy(entries, routeOf);
  const repeats = new Map<string, number>();
  for (const entry of entries) {
    const { method, path } = entry;
    const name = operationName(prose(entry.id, MAX_SUMMARY), method, path);
    // Discover knows an operation again by its route, so those that share one are told apart.
    const told = `${routeOf(entry)} (${name}`;
    const count = (repeats.get(told) ?? 0) + 1;
    repeats.set(told, count);
    const server = serverOf(entry.servers) ?? usual;
    const about = {
      name,
      route: sharing.get(routeOf(entry))?.length === 1 ? routeOf(entry) : `${told}${count > 1 ? ` ${count}` : ""})`,
      summary: prose(entry.summary, MAX_SUMMARY),
      description: prose(entry.description, MAX_DESCRIPTION),
      class: startingClass(method),
      review: reviewOf(server, usual, address),
    };
    try {
      const place = { method, path, basePath: server.basePath, usualBasePath: usual.basePath };
      yield { ...about, definition: readOperation(reading, { ...entry.parts(), ...place }), unsupported: null };
    } catch (error) {
      yield { ...about, definition: null, unsupported: prose(messageOf(error), MAX_DESCRIPTION) };
    }
  }
}
