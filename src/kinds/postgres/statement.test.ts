import { expect, test } from "vitest";
import { readStatement } from "./statement.ts";

test.each([
  ["select :a, :b::int, :a;", "select $1, $2::int, $1;", ["a", "b"]],
  ["select 'é :x', :größe limit:limit", "select 'é :x', $1 limit $2", ["größe", "limit"]],
  ["select array[:a,:b], array[[:a],[:b]]", "select array[$1,$2], array[[$1],[$2]]", ["a", "b"]],
  ["select v[(:i)], v[1 + :i], v[1: :i] from t", "select v[($1)], v[1 + $1], v[1: $1] from t", ["i"]],
  ["select :a -- it's :b\r\n, :c", "select $1 -- it's :b\r\n, $2", ["a", "c"]],
])("%s has its parameters numbered", async (written, sql, names) => {
  expect(await readStatement(written)).toEqual({ sql, names });
});

test.each([
  `select ':a', E'\\':a', $$ :a $$, $q$ $$ :a $q$, ":a" /* :a /* :b */ :c */`,
  "select x::text, v[1:n], v[:n], v[m : n], v[f(1):n], f(a:=1), json_object('a':b) from t",
])("%s has no parameter", async (sql) => {
  expect(await readStatement(sql)).toEqual({ sql, names: [] });
});

test.each([
  ["select 1; end; delete from bills", "must be one statement"],
  ["-- nothing", "must be one statement"],
  ["select $1", /^The statement has \$1\. Write parameters by name/],
  ["select :operationId", "another name"],
  ["select 'open", "unterminated"],
  ["selec 1", /^PostgreSQL does not accept the statement: syntax error/],
  ...["commit", "set role x", "do $$ begin end $$", "copy t to stdout", "drop table t", "select 1 into t"].map(
    (sql) => [sql, "must be a SELECT"],
  ),
])("%s is refused", async (sql, reason) => {
  await expect(readStatement(sql)).rejects.toThrow(reason);
});
