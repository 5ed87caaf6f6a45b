import { Command } from "commander";
import { CountersignError } from "../platform/errors.ts";
import { version } from "../platform/package.ts";
import { addClientCommands } from "./clients.ts";
import { addLogCommands } from "./log.ts";
import { option, portOption } from "./options.ts";
import { addServe } from "./serve.ts";
import { addUpkeepCommands } from "./upkeep.ts";
import { addUserCommands } from "./user.ts";

// Each command imports its code only when it runs, which keeps start-up fast.
const program = new Command("countersign")
  .description("Holds your systems' logins, and keeps every agent's write waiting for a person.")
  .version(version);

addServe(program);

program
  .command("demo")
  .description("start a sample finance system and a throwaway server, with a chain of two writes waiting")
  .addOption(portOption(4680))
  .action(async ({ port }: { port: number }) => (await import("./demo.ts")).runDemo(port));

addUserCommands(program);
addUpkeepCommands(program);
addLogCommands(program);

program
  .command("inspect")
  .description("list what Discover would find in an API description, with no server")
  .argument("<file-or-url>", "a description, also as .gz, or the URL of a Swagger UI or Redoc page")
  .addOption(option("--json", "print JSON, with each operation's input schema"))
  .action(async (source: string, { json = false }: { json?: boolean }) =>
    (await import("./inspect.ts")).inspect(source, json),
  );

addClientCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof CountersignError ? error.message : error);
  process.exit(1);
}
