import { asArray, asObject } from "../../../platform/json.ts";

/** The base path of the server that matches the connection's host, else of the first. Its host is never used. */
export function basePathOf(servers: unknown, address: string): string | undefined {
  const { origin, host } = new URL(address);
  const urls = asArray(servers).flatMap((server) => {
    const { url, variables } = asObject(server);
    if (typeof url !== "string") return [];
    const filled = url.replace(/\{([^{}]*)\}/g, (_placeholder, name) =>
      String(asObject(asObject(variables)[name]).default ?? ""),
    );
    const parsed = URL.parse(filled, origin);
    return parsed && /^https?:$/.test(parsed.protocol) ? [parsed] : [];
  });
  return (urls.find((url) => url.host === host) ?? urls[0])?.pathname.replace(/\/+$/, "");
}
