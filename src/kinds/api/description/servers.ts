import { asArray, asObject } from "../../../platform/json.ts";

export interface Server {
  /** Empty for a server that is given only as a path. */
  host: string;
  basePath: string;
}

/** Matches a scheme and host, or a first segment that can only be a host. */
const AUTHORITY = /^(?:(?:[a-z]*:)?\/\/([^/]*)|([\w-]+(?:\.[\w-]+)*(?:\.[a-z]{2,}|:\d+)(?::\d+)?(?=\/|$)))/i;

function parseServer(server: unknown, describedAt: string): Server[] {
  const { url = server, variables } = asObject(server);
  if (typeof url !== "string" || /^wss?:/.test(url)) return [];
  const filled = url.trim().replace(/\{+([^{}]*)\}+/g, (_placeholder, name) => {
    const variable = asObject(asObject(variables)[name]);
    return String(variable.default ?? asArray(variable.enum)[0] ?? "");
  });
  const [authority = "", host, bareHost] = AUTHORITY.exec(filled) ?? [];
  const path = URL.parse(filled.slice(authority.length).replace(/^\/+/, "/") || "/", describedAt)?.pathname ?? "";
  return [{ host: host ?? bareHost ?? "", basePath: path.replace(/\/+$/, "") }];
}

/** Returns the server whose host matches the connection's, or else the first. Calls use only the server's base path. */
export function chooseServer(servers: unknown, address: string, location: string): Server | undefined {
  const { origin, host } = new URL(address);
  const describedAt = URL.parse(location)?.origin === origin ? location : origin;
  const all = asArray(servers).flatMap((server) => parseServer(server, describedAt));
  return all.find((server) => server.host === host) ?? all[0];
}
