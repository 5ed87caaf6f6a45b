import type { Collector } from "../monitor/traces.ts";
import { CountersignError } from "../platform/errors.ts";

/** Parses COUNTERSIGN_OTLP_HEADERS, in OpenTelemetry's format: `name=value,name=value`, with percent-encoded values. */
function headersFromEnvironment(): Record<string, string> {
  const pairs = (process.env.COUNTERSIGN_OTLP_HEADERS ?? "").split(",").filter((pair) => pair.trim());
  try {
    const headers = new Headers();
    for (const pair of pairs) {
      const [, name = "", value = ""] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
      headers.set(name.trim(), decodeURIComponent(value.trim()));
    }
    return Object.fromEntries(headers);
  } catch {
    // The original error is dropped, because it quotes the secret value.
    const message = "COUNTERSIGN_OTLP_HEADERS is malformed. Write it as name=value,name=value, with % as %25.";
    throw new CountersignError("invalid_input", message);
  }
}

/** Parses --otlp-endpoint, which is the collector's base address or its full traces address. */
export function parseCollector(endpoint: string): Collector {
  const url = URL.parse(endpoint);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    const message =
      "--otlp-endpoint must be an address such as http://collector:4318. A login goes in COUNTERSIGN_OTLP_HEADERS.";
    throw new CountersignError("invalid_input", message);
  }
  url.pathname = `${url.pathname.replace(/(\/v1\/traces)?\/?$/, "")}/v1/traces`;
  return { url, headers: headersFromEnvironment() };
}
