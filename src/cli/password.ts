import { createInterface } from "node:readline/promises";
import { text } from "node:stream/consumers";

/** From standard input, so that it is in no process list or shell history. On a terminal it is not echoed. */
export async function readPassword(prompt = "Password"): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).replace(/\r?\n$/, "");
  process.stderr.write(`${prompt}: `);
  const lines = createInterface({ input: process.stdin, terminal: true });
  lines.on("SIGINT", () => process.exit(130));
  try {
    return await lines.question("");
  } finally {
    lines.close();
    process.stderr.write("\n");
  }
}
