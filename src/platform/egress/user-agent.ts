// Many firewalls refuse a request that has no User-Agent, so every request gets one here.
import { version } from "../package.ts";

export const USER_AGENT = { "user-agent": `countersign/${version}` };

/** Adds Countersign's User-Agent, unless the headers have one of their own. */
export const withUserAgent = (headers: Record<string, string> = {}): Record<string, string> =>
  Object.keys(headers).some((name) => name.toLowerCase() === "user-agent") ? headers : { ...USER_AGENT, ...headers };
