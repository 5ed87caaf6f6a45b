import { asArray, asObject } from "../../../platform/json.ts";

export interface Server {
  /** Empty for a server that is given by its path alone. */
  host: string;
  basePath: string;
}

/** A scheme and host, or a first part that can only be a host. */
const AUTHORITY = /^(?:(?:[a-z]*:)?\/\/([^/]*)|([\w-]+(?:\.[\w-]+)*(?:\.[a-z]{2,}|:\d+)(?::\d+)?(?=\/|$)))/i;

function serverOf(server: unknown, describedAt: string): Server[] {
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

/** The server that matches the connection's host, else the first. Only its base path is ever used for a call. */
export function chooseServer(servers: unknown, address: string, location: string): Server | undefined {
  const { origin, host } = new URL(address);
  const describedAt = URL.parse(location)?.origin === origin ? location : origin;
  const all = asArray(servers).flatMap((server) => serverOf(server, describedAt));
  return all.find((server) => server.host === host) ?? all[0];
}
