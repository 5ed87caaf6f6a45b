import type { Command } from "commander";
import { parseMaxResultKb, RESULT_SIZES } from "../mcp/result-size.ts";
import { option, parsedBy, tokenFromEnvironment, withClientOptions } from "./options.ts";

const INPUT = "the input as JSON, @FILE, or - for standard input";
const WAIT = "if the run waits for writes, wait for its end";

export function addClientCommands(program: Command): void {
  withClientOptions(program.command("call"))
    .description("call an operation or a function, with the token in COUNTERSIGN_TOKEN")
    .argument("<operation>", "such as finance.getInvoice")
    .argument("[input]", INPUT)
    .option("--input <json>", "the input, as an option instead of an argument")
    .addOption(option("--wait", WAIT))
    .action(async (operation, input, options) => (await import("./client.ts")).call(operation, input, options));

  withClientOptions(program.command("run"))
    .description("run code, a function or a script, with the token in COUNTERSIGN_TOKEN")
    .argument("[file]", "the body of an async TypeScript function, or - for standard input")
    .option("--code <code>", "the code itself")
    .option("--function <name>", "a saved function")
    .option("--script <name>", "a saved script")
    .option("--input <json>", INPUT)
    .addOption(option("--wait", WAIT))
    .action(async (file, options) => (await import("./client.ts")).run(file, options));

  withClientOptions(program.command("wait"))
    .description("wait for the end of a run that waits for writes, with the token in COUNTERSIGN_TOKEN")
    .argument("<run-id>")
    .action(async (runId, options) => (await import("./client.ts")).wait(runId, options));

  withClientOptions(program.command("export"))
    .description("write an organization's configuration as files, with the admin token in COUNTERSIGN_TOKEN")
    .argument("<folder>")
    .action(async (folder, options) => (await import("./configuration/export.ts")).exportTo(folder, options));

  withClientOptions(program.command("apply"))
    .description("apply configuration files as far as an admin token may, and list the steps that need a person")
    .argument("<folder>")
    .addOption(option("--dry-run", "show the difference, and change nothing"))
    .addOption(option("--rotate-credentials", "also send the credentials of existing connections"))
    .action(async (folder, options) => (await import("./configuration/apply.ts")).apply(folder, options));

  withClientOptions(program.command("mcp"))
    .description("bridge MCP on standard input and output to a running server, with the token in COUNTERSIGN_TOKEN")
    .addOption(
      option("--max-result-kb <size>", "the size above which an output is kept instead of shown").argParser(
        parsedBy(parseMaxResultKb, RESULT_SIZES),
      ),
    )
    .action(async (options) => (await import("./bridge.ts")).bridge(options, tokenFromEnvironment()));
}
