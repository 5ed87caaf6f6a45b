// Parses an admin's SQL with PostgreSQL's own scanner and grammar, so text in a string or a comment is never mistaken
// for a parameter.
import type { ScanToken } from "libpg-query";
import { CountersignError, messageOf } from "../../platform/errors.ts";
import { RESERVED_NAMES } from "./prepare.ts";

const ALLOWED = /^(Select|Insert|Update|Delete|Merge|Call|Truncate|Explain|VariableShow)Stmt$/;
const WORD = /^[\p{L}_][\p{L}\p{M}\p{N}_$]*$/u;

/** The message is a whole sentence, because a form shows it unchanged beneath the statement. */
function invalidSql(sentence: string): CountersignError {
  const message = `${sentence.replace(/\.$/, "")}.`;
  return new CountersignError("invalid_input", message, { issues: [{ path: "sql", message }] });
}

const refuseSql = (problem: string) => invalidSql(`The statement ${problem}`);

/** Creates the `invalid_input` error for a statement that PostgreSQL rejects. */
export const refusedByPostgres = (reason: string) => invalidSql(`PostgreSQL does not accept the statement: ${reason}`);

const rejectSyntax = (error: unknown) => Promise.reject(refusedByPostgres(messageOf(error).slice(0, 300)));

/** Yields each colon that starts a parameter, with the name after it. */
function* findParameters(tokens: ScanToken[]): Generator<[colon: ScanToken, name: ScanToken]> {
  const open: ("subscript" | "other")[] = [];
  for (const [index, token] of tokens.entries()) {
    const [before, after] = [tokens[index - 1], tokens[index + 1]];
    const previous = before?.text ?? "";
    if (token.tokenName === "PARAM") throw refuseSql(`has ${token.text}. Write parameters by name, as in :supplier`);
    if (token.text === "(") open.push("other");
    if (token.text === "[") open.push(/^(array|\[|,)$/i.test(previous) ? "other" : "subscript");
    if (token.text === ")" || token.text === "]") open.pop();
    if (token.text !== ":" || after?.start !== token.end || !WORD.test(after.text)) continue;
    const isSlice = open.at(-1) === "subscript" && !/^[-+*/%:|]+$/.test(previous);
    // After a string, a colon separates a key from its value, as in json_object('id':id).
    if (!isSlice && before?.tokenName !== "SCONST") yield [token, after];
  }
}

/** Turns each `:name` into `$1`, `$2`, … and checks that the text is a single statement of an allowed kind. */
export async function readStatement(text: string): Promise<{ sql: string; names: string[] }> {
  if (!text) throw refuseSql("is empty");
  const { parse, scan } = await import("libpg-query");
  const { tokens } = await scan(text).catch(rejectSyntax);
  // The scanner's offsets are in bytes.
  const bytes = Buffer.from(text);
  const numbers = new Map<string, number>();
  let [sql, copied] = ["", 0];
  for (const [colon, { text: name, end }] of findParameters(tokens.filter((t) => !t.tokenName.endsWith("COMMENT")))) {
    if (RESERVED_NAMES.includes(name)) throw refuseSql(`cannot have a parameter named :${name}. Choose another name`);
    numbers.set(name, numbers.get(name) ?? numbers.size + 1);
    const between = bytes.toString("utf8", copied, colon.start);
    // Without a space, LIMIT:n would become the one word LIMIT$1.
    sql += `${between}${/[\p{L}\p{N}_$]$/u.test(between) ? " " : ""}$${numbers.get(name)}`;
    copied = end;
  }
  sql += bytes.toString("utf8", copied);

  const { stmts = [] } = await parse(sql).catch(rejectSyntax);
  if (stmts.length !== 1) throw invalidSql(`There must be one statement, and this text has ${stmts.length}`);
  const [kind = ""] = Object.keys(stmts[0]?.stmt ?? {});
  if (!ALLOWED.test(kind) || JSON.stringify(stmts).includes('"intoClause":'))
    throw refuseSql(
      "must be a SELECT without INTO, or an INSERT, UPDATE, DELETE, MERGE, TRUNCATE, CALL, EXPLAIN or SHOW",
    );
  return { sql, names: [...numbers.keys()] };
}
