// Runs the tutorial's own commands. Only its two ports and its data folder are replaced, so that it can run beside anything.
import { readFileSync, rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { listening, run } from "./support/processes.ts";
import { freePort, scratchFolder } from "./support/programs.ts";

const END_OF_STEP = "=== end of step ===";

/** Each line in its order, where … stands for anything. Other lines may come between. */
const patternOf = (shown) =>
  new RegExp(
    shown
      .split("\n")
      .filter(Boolean)
      .map((line) => `^${line.split("…").map(RegExp.escape).join(".*")}$`)
      .join("[^]*"),
    "m",
  );

test("the tutorial's commands print what it shows, from an empty store to an approved write and a caught break", async () => {
  const data = scratchFolder("tutorial");
  onTestFinished(() => rmSync(data, { recursive: true }));
  const own = { 4680: await freePort(), 4681: await freePort(), ".countersign/tutorial": data };
  const page = readFileSync("docs/start/tutorial.md", "utf8").replace(
    /468[01]|\.countersign\/tutorial/g,
    (each) => own[each],
  );
  const blocks = [...page.matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms)];
  const [system, server, ...steps] = blocks.map(([, commands, shown]) => ({ commands, shown }));

  await Promise.all(
    [system, server].map(async ({ commands }) => {
      const { pid, stop } = await listening("bash", ["-c", commands], { detached: true });
      // The whole group, as Ctrl-C does.
      onTestFinished(() => Promise.all([process.kill(-pid, "SIGKILL"), stop("SIGKILL")]));
    }),
  );
  const script = steps.map(({ commands }) => commands).join(`echo '${END_OF_STEP}'\n`);
  const { stdout, stderr } = await run("bash", ["-c", script]);

  const printed = stdout.split(END_OF_STEP);
  expect(printed).toHaveLength(steps.length);
  for (const [index, { shown }] of steps.entries()) expect(printed[index], stderr).toMatch(patternOf(shown));
}, 120_000);
