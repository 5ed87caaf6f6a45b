import { expect, test } from "vitest";
import { readAddress } from "./address.ts";

test.each(["plain", "p@ss/w:rd", "a#b?c=d", "100%", "12/34", "sp ace", "@@", "pä߷ß", "a+b&c"])(
  "the password %s leaves the address, escaped or not",
  (password) => {
    for (const written of [password, encodeURIComponent(password)]) {
      expect(readAddress(`postgresql://app:${written}@DB.example/my%20books?sslmode=verify-full`)).toEqual({
        address: "postgres://db.example:5432/my%20books",
        credential: { type: "basic", username: "app", password },
        tlsMode: "verify-full",
      });
    }
  },
);

test("a login in the query leaves the address too", () => {
  expect(readAddress("postgres://[2001:db8::1]:6432/books?user=a@b&password=c+d&application_name=x")).toEqual({
    address: "postgres://[2001:db8::1]:6432/books",
    credential: { type: "basic", username: "a@b", password: "c+d" },
  });
});

test.each([
  ["https://app:hunter2@db.example", "must be a URL"],
  ["postgres://app:hunter2@/books", "must be a URL"],
  ["postgres://app:hunter2@%2Fsockets/books", "must be a URL"],
  ["postgres://app:hunter2@a.example,b.example/books", "one host"],
  ["postgres://app:hunter2@db.example:99999/books", "must be a URL"],
  ["postgres://app:hunter2@db.example/books?host=/sockets", "may have only"],
  ["postgres://app:hunter2@db.example/books?sslkey=client.key", "no file is read"],
  ["postgres://app:hunter2@db.example/books?sslmode=on", "needs an sslmode"],
])("%s is refused without repeating the password", (address, reason) => {
  expect(() => readAddress(address)).toThrow(reason);
  expect(() => readAddress(address)).not.toThrow("hunter2");
});
