// Large answers: the processor time of one, and the memory of sixteen at once.
import { Pool } from "undici";
import { CALL, GREETING, HEADERS } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { LONG_NUMBER, largeInvoiceText } from "./invoices.ts";
import { cpuMsOf, interleaved, memoryOf, p50, report } from "./measure.ts";

/** The calls after which a shape is established, and a response that matches it is only counted. */
const ESTABLISHING_CALLS = 25;

const WHOLE_ANSWERS = "/mcp?maxResultKb=1000000";

const toolCall = (id) => ({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { ...CALL, arguments: { id } } });

const ENTRANCES = {
  MCP: (id) => [WHOLE_ANSWERS, toolCall(id)],
  "MCP, kept": (id) => ["/mcp", toolCall(id)],
  HTTP: (id) => ["/api/v1/orgs/bench/calls", { operation: "finance.getInvoice", input: { id } }],
};

function reader({ url, token }) {
  const pool = new Pool(url);
  const headers = { ...HEADERS, authorization: `Bearer ${token}`, "mcp-protocol-version": GREETING.protocolVersion };
  async function read(entrance, id) {
    const [path, message] = ENTRANCES[entrance](id);
    const { body } = await pool.request({ path, method: "POST", headers, body: JSON.stringify(message) });
    return Buffer.concat(await body.toArray());
  }
  return { read, close: () => pool.close() };
}

/** Returns a check that an answer holds the whole invoice, or has kept it. An answer of the same length as a checked one is not parsed. */
function checker(id) {
  const expected = JSON.stringify(JSON.parse(largeInvoiceText(id).replace(LONG_NUMBER, '"$&"')));
  const checkedLengths = new Set();
  return (bytes) => {
    if (checkedLengths.has(bytes.length)) return;
    const { result, ...answer } = JSON.parse(bytes);
    if (result?.structuredContent.result?.id && result.structuredContent.result.bytes >= expected.length - 2) return;
    const copies = result ? [result.structuredContent, JSON.parse(result.content[0].text)] : [answer];
    if (copies.some(({ output }) => JSON.stringify(output) !== expected))
      throw new Error(`Not the invoice ${id}: ${bytes.subarray(0, 300)}`);
    checkedLengths.add(bytes.length);
  };
}

const ownCpuMs = ({ user, system } = process.cpuUsage()) => (user + system) / 1000;

async function processorTime(cpuMs, count, work) {
  const before = cpuMs();
  for (let done = 0; done < count; done++) await work();
  return (cpuMs() - before) / count;
}

export async function large(system) {
  const product = await startCountersign(system.url);
  const client = reader(product);
  try {
    for (let call = 0; call < ESTABLISHING_CALLS; call++) await client.read(call % 2 ? "MCP" : "HTTP", "large-1");
    for (const id of ["large-1", "large-1-long", "large-1-prose", "large-15", "large-15-long"]) {
      const [text, check] = [largeInvoiceText(id), checker(id)];
      const subjects = [
        [ownCpuMs, () => JSON.stringify(JSON.parse(text))],
        ...Object.keys(ENTRANCES).map((name) => [
          () => cpuMsOf(product.pid),
          async () => check(await client.read(name, id)),
        ]),
      ];
      for (const [, work] of subjects) await work();
      const count = id.startsWith("large-15") ? 3 : 30;
      const [bare, ...ours] = await interleaved(subjects, 3, ([cpuMs, work]) => processorTime(cpuMs, count, work));
      for (const [index, name] of Object.keys(ENTRANCES).entries())
        report(`Reading ${id} over ${name}, processor ms`, ours[index], ["parse and stringify", bare], { atMost: 2 });
    }
  } finally {
    await client.close();
    await product.stop();
  }
}

const CROWDS = [
  ["MCP", "large-15"],
  ["MCP", "large-15-prose-chunked"],
  ["MCP", "large-15-long-indented-gzip"],
  ["MCP, kept", "large-15"],
  ["HTTP", "large-15"],
  ["MCP", "large-15", { NODE_OPTIONS: "--max-old-space-size=512" }],
];

export async function crowd(system) {
  for (const [entrance, id, env] of CROWDS) {
    const product = await startCountersign(system.url, undefined, env);
    const [client, check] = [reader(product), checker(id)];
    try {
      const reads = Promise.all(Array.from({ length: 16 }, () => client.read(entrance, id)));
      const small = await p50(() => client.read(entrance, CALL.arguments.id), 5);
      for (const bytes of await reads) check(bytes);
      const name = `Sixteen reads of ${id} at once over ${entrance}${env ? ", on a 512 MB heap" : ""}, peak MiB`;
      report(name, memoryOf(product.pid, "VmHWM"), ["limit", 600], { atMost: 1 });
      console.log(`  A small read meanwhile took ${Math.round(small)} ms.`);
    } finally {
      await client.close();
      await product.stop();
    }
  }
}
