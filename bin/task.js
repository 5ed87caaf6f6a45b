// Stands behind the npm scripts, so that each does its own set-up and runs on a current Node.
import { resolve } from "node:path";
import { build, install, prepareCheckout, runTool } from "./launcher/checkout.js";
import { onCurrentNode } from "./launcher/node.js";

const [task, ...rest] = process.argv.slice(2);

const tasks = {
  build,
  lint() {
    runTool("biome", ["ci", "--error-on-warnings", ...rest]);
    runTool("knip", []);
    runTool("node", ["bin/check-imports.js"]);
  },
  format: () => runTool("biome", ["check", "--write", ...rest]),
  typecheck() {
    runTool("tsc", []);
    runTool("tsc", ["--project", "console"]);
  },
  test() {
    prepareCheckout();
    runTool("vitest", ["run", ...rest]);
  },
  "test:unit": () => runTool("vitest", ["run", "--project", "unit", ...rest]),
  "test:real"() {
    prepareCheckout();
    runTool("vitest", ["run", "--config", "test/real/vitest.config.ts", "--exclude", "**/install.test.ts", ...rest]);
  },
  "test:install": () => runTool("vitest", ["run", "--config", "test/real/vitest.config.ts", "install", ...rest]),
  "test:corpus"() {
    prepareCheckout();
    // npm runs a script in the package's folder, and says here where it was typed.
    const folders = rest.map((folder) => resolve(process.env.INIT_CWD ?? ".", folder));
    runTool("node", ["test/corpus/main.ts", ...folders]);
  },
  eval() {
    prepareCheckout();
    runTool("vitest", ["run", "--config", "test/eval/vitest.config.ts", ...rest]);
  },
  chaos() {
    prepareCheckout();
    runTool("node", ["test/chaos/main.ts", ...rest]);
  },
  "sample-system": () => runTool("node", ["examples/finance/main.ts", ...rest]),
  bench() {
    prepareCheckout();
    runTool("node", ["bench/main.ts", ...rest]);
  },
};

await onCurrentNode(() => {
  install();
  tasks[task]();
});
