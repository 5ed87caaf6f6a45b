// Runs a built-in's calls through its real connector. In place of the network, each request is kept and answered here.
import { connectorForIntegration } from "../../src/kinds/builtins/connector.ts";
import { defaultLimits } from "../../src/platform/limits.ts";
import { createRedactor } from "../../src/platform/redaction.ts";

/** Gives the requests of the account call, of each read, and of each write's guard, steps and check. */
export async function requestsOf({ integration, token = "a-token", settings = {}, calls, answer }) {
  const connector = connectorForIntegration(integration, "checked");
  const requests = [];
  const address = `https://provider.test${new URL(integration.address).pathname}`;
  const target = {
    address,
    config: { address, settings: connector.readSettings(settings) },
    credential: { type: "bearer", token },
    redact: createRedactor([token]),
    limits: defaultLimits,
    keepFile: async ({ length }, contentType, name) => ({ url: address, contentType, size: length, name }),
    egress: {
      async exchange({ method, url, headers, body }) {
        const request = { method, url: url.href, headers, body: body?.toString() };
        requests.push(request);
        const { status, body: json } = answer(request);
        const bytes = Buffer.from(JSON.stringify(json));
        return {
          ended: "answered",
          response: { status, headers: { "content-type": "application/json" }, body: bytes },
        };
      },
    },
  };

  const { candidates } = await connector.discover(target);
  for (const [index, [name, input]] of calls.entries()) {
    const { definition, class: usual } = candidates.find((candidate) => candidate.name === name);
    const asked = connector.prepare(definition, input);
    const reads = (connector.classOf(definition, input)?.class ?? usual) === "read";
    const request = reads ? asked : await connector.guards.plan(asked, target, `wr_${index}`);
    const { error } = await connector.send(request, target);
    if (error) throw new Error(`${name}: ${error.message}`);
    if (!reads) await connector.guards.findAtProvider(request, target, Date.now());
  }
  return requests;
}
