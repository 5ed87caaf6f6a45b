// Runs the sample finance system alone: npm run sample-system -- [--port 4681]
import { parseArgs } from "node:util";
import { messageOf } from "../../src/platform/errors.ts";
import { FINANCE_KEY, startFinanceSystem } from "./system.ts";

try {
  const { port } = parseArgs({ options: { port: { type: "string", default: "4681" } } }).values;
  const { url } = await startFinanceSystem(Number(port));
  console.log(`Listening on ${url}\nOpen it to see what it receives. Its key is ${FINANCE_KEY}`);
} catch (error) {
  console.error(`Could not start (${messageOf(error)}). Give a free port, as in: npm run sample-system -- --port 4682`);
  process.exitCode = 1;
}
