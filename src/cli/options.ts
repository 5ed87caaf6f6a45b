import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { CountersignError } from "../platform/errors.ts";

const OFF = /^(0|false|no|off)$/i;

/** Creates an option that can also be set by a variable: `--public-url` is `COUNTERSIGN_PUBLIC_URL`. */
export function option(flags: string, description: string): Option {
  const made = new Option(flags, description);
  const variable = `COUNTERSIGN_${made.name().toUpperCase().replaceAll("-", "_")}`;
  const value = process.env[variable];
  // Commander would treat an empty variable as a value, and would turn a switch on even if its variable is "false".
  return value === "" || (made.isBoolean() && OFF.test(value ?? "")) ? made : made.env(variable);
}

/** Wraps a parser so that any error it throws tells the user what was `expected`. */
export function parsedBy<Value>(parse: (text: string) => Value, expected: string): (text: string) => Value {
  return (text) => {
    try {
      return parse(text);
    } catch {
      throw new InvalidArgumentError(`Expected ${expected}.`);
    }
  };
}

export const portOption = (port: number) =>
  option("--port <port>", "port to listen on; 0 picks a free one")
    .default(port)
    .argParser((text) => {
      if (!/^\d+$/.test(text) || Number(text) > 65_535)
        throw new InvalidArgumentError("Expected a port from 0 to 65535.");
      return Number(text);
    });

export const withStoreOptions = (command: Command) =>
  command
    .addOption(
      option("--data <dir>", "folder of the embedded store")
        .default(resolve(".countersign"), ".countersign")
        .argParser((path) => resolve(path)),
    )
    .addOption(option("--database-url <url>", "use this PostgreSQL database instead"));

export interface ClientOptions {
  url: URL;
  org?: string;
}

export const withClientOptions = (command: Command) =>
  command
    .addOption(
      option("--url <url>", "the server's address")
        .default(new URL("http://127.0.0.1:4680"), "http://127.0.0.1:4680")
        .argParser(parsedBy((text) => new URL(text), "an address such as https://countersign.example.com")),
    )
    .addOption(option("--org <name>", "for a member token, the organization to work in"));

export function tokenFromEnvironment(): string {
  const token = process.env.COUNTERSIGN_TOKEN?.trim();
  if (token) return token;
  throw new CountersignError("invalid_input", "Set COUNTERSIGN_TOKEN to an agent's token or a member token.");
}
