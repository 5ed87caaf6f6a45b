import { expect, test } from "vitest";
import { changesForNewLogin } from "./logins.ts";

test.each([
  ["unpinned", 8, "unpinned"],
  ["passed", 7, "due"],
  ["differs", 7, "due"],
])("a new credential counts as another account unless a check can tell (%s)", (before, accountVersion, state) => {
  const login = { version: 1, accountVersion: 7, health: "ok", account: { state: before } };
  expect({ ...login, ...changesForNewLogin(login) }).toMatchObject({
    version: 2,
    health: "unchecked",
    accountVersion,
    account: { state },
  });
});
