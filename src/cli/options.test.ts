import { Command } from "commander";
import { afterEach, expect, test, vi } from "vitest";
import { option } from "./options.ts";

afterEach(vi.unstubAllEnvs);

function optionsWith(value: string) {
  for (const name of ["COUNTERSIGN_HOST", "COUNTERSIGN_ROTATE_CREDENTIALS"]) vi.stubEnv(name, value);
  return new Command()
    .addOption(option("--host <host>", "").default("127.0.0.1"))
    .addOption(option("--rotate-credentials", ""))
    .parse([], { from: "user" })
    .opts();
}

test("an empty variable counts as not set", () => {
  expect(optionsWith("")).toEqual({ host: "127.0.0.1" });
});

test.for(["0", "false", "False", "no", "off"])("a switch stays off when its variable is %s", (value) => {
  expect(optionsWith(value)).toEqual({ host: value });
});

test("any other value turns a switch on", () => {
  expect(optionsWith("1")).toEqual({ host: "1", rotateCredentials: true });
});
