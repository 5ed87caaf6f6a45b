import { expect, test } from "vitest";
import { splitSegments } from "./split.ts";

test("a table whose repeated header would fill the store is refused before any of it is indexed", () => {
  const header = "Name | ".repeat(200_000);
  const text = `${header}\n${"Bolt | 1\n".repeat(100_000)}`;
  const tables = [{ start: 0, end: text.length, header, continuesIn: [] }];
  const sections = { sections: [{ start: 0, heading: null, page: null }], tables, parts: [] };
  const segments = splitSegments({ name: "wide.csv", title: "Wide", text, sections, unreadPages: [] });
  expect(() => segments.next()).toThrow("wide.csv is too large to index");
});
