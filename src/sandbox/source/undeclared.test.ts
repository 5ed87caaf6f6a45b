import { expect, test } from "vitest";
import { readSource } from "./read.ts";

const found = (parameter, types = "") =>
  readSource(`${types}\nexport default async function (${parameter}) {}`, { names: [], builtIns: [] }).undeclared;

test.each([
  ["{ path, isue }: { path: string; issue: number }", "", "isue"],
  ["{ isue: number = 1 }: Input = {}", "type Input = { issue?: number };", "isue"],
  ["{ body: { isue } }: { body: Body }", "interface Body { issue: number }", "body.isue"],
])("(%s) warns of the name that its type lacks, and suggests one", (parameter, types, name) => {
  const message = `The input's type has no ${name}, so callers are not told to give it. Did you mean issue?`;
  expect(found(parameter, types)).toEqual([{ line: 2, message }]);
});

test.each([
  ["{ issue, ...rest }: { issue: number }", ""],
  ["{ issue }", ""],
  ["{ issue }: { [name: string]: number }", ""],
  ["{ issue }: { path: string } & { issue: number }", ""],
  ["{ issue }: Input", "interface Base { issue: number } interface Input extends Base { path: string }"],
  ["{ issue }: Input", "interface Input { issue: number } interface Input { path: string }"],
])("(%s) gets no warning, since its type may have the name", (parameter, types) => {
  expect(found(parameter, types)).toEqual([]);
});
