// As in thread/guest.ts, this source text runs inside the sandbox, so it cannot use imports or outer variables.
import type { Tools } from "./tools.ts";

/** `URL` and `URLSearchParams`. The host parses and changes an address, and its parts are read from the result. */
export function urlPart({ lookUp }: Tools) {
  type Pair = [name: string, value: string];
  /** A query's pairs, which it shares with its URL. `isChanged` says that the URL's text is behind them. */
  type Query = { pairs: Pair[]; isChanged: boolean };

  /** Splits an address in the form that the URL Standard serializes, where each delimiter has only one meaning. */
  const PARTS =
    /^(?<protocol>[^:]+:)(?:\/\/(?:(?<username>[^:@/?#]*)(?::(?<password>[^@/?#]*))?@)?(?<host>(?<hostname>\[[^\]]*\]|[^:/?#]*)(?::(?<port>\d+))?)|\/\.(?=\/\/))?(?<pathname>[^?#]*)(?:(?<search>\?[^#]+)|\?)?(?<hash>#.+)?/;
  const FIELDS = "href protocol username password host hostname port pathname search hash".split(" ");

  const textOf = (value: unknown) => `${value}`.toWellFormed();
  const unescapeText = (text = "") => (/[%+]/.test(text) ? lookUp("unescape", text) : text);
  const parseQuery = (query: string) =>
    Array.from(
      query.replace(/^\?/, "").matchAll(/(?=[^&])([^&=]*)=?([^&]*)/g),
      ([, name, value]): Pair => [unescapeText(name), unescapeText(value)],
    );
  const escapeText = (text: string) =>
    encodeURIComponent(text).replace(/%20|[!'()~]/g, (found) =>
      found === "%20" ? "+" : `%${found.charCodeAt(0).toString(16).toUpperCase()}`,
    );
  const serialize = (pairs: Pair[]) => pairs.map((pair) => pair.map(escapeText).join("=")).join("&");

  function toPair(item: unknown): Pair {
    const pair = typeof item === "string" ? [] : [...Object(item)];
    if (pair.length !== 2) throw new TypeError("Each query pair must be an iterable [name, value] tuple.");
    return [textOf(pair[0]), textOf(pair[1])];
  }

  let queryOf: (params: URLSearchParams) => Query;

  class URLSearchParams {
    #query: Query = { pairs: [], isChanged: false };
    static {
      queryOf = (params) => params.#query;
    }
    constructor(init: unknown = "") {
      this.#query.pairs =
        typeof init === "object" && init !== null
          ? Array.from(Symbol.iterator in init ? Object(init) : Object.entries(init), toPair)
          : parseQuery(textOf(init));
    }
    #change(pairs: Pair[]) {
      Object.assign(this.#query, { pairs, isChanged: true });
    }
    #matching(name: unknown, value?: unknown) {
      const [key, text] = [textOf(name), value === undefined ? undefined : textOf(value)];
      return (pair: Pair) => pair[0] === key && (text === undefined || pair[1] === text);
    }
    get size() {
      return this.#query.pairs.length;
    }
    append(...pair: unknown[]) {
      this.#query.pairs.push(toPair(pair.slice(0, 2)));
      this.#query.isChanged = true;
    }
    set(...pair: unknown[]) {
      const [{ pairs }, matches, added] = [this.#query, this.#matching(pair[0]), toPair(pair.slice(0, 2))];
      const at = pairs.findIndex(matches);
      this.#change(pairs.filter((each) => !matches(each)).toSpliced(at < 0 ? pairs.length : at, 0, added));
    }
    delete(name: unknown, value?: unknown) {
      const matches = this.#matching(name, value);
      this.#change(this.#query.pairs.filter((pair) => !matches(pair)));
    }
    sort() {
      this.#change(this.#query.pairs.toSorted(([a], [b]) => Number(a > b) - Number(a < b)));
    }
    get(name: unknown) {
      return this.#query.pairs.find(this.#matching(name))?.[1] ?? null;
    }
    getAll(name: unknown) {
      return this.#query.pairs.filter(this.#matching(name)).map(([, value]) => value);
    }
    has(name: unknown, value?: unknown) {
      return this.#query.pairs.some(this.#matching(name, value));
    }
    *entries(): Generator<Pair> {
      for (let at = 0; at < this.size; at++) yield toPair(this.#query.pairs[at]);
    }
    keys() {
      return this.entries().map(([name]) => name);
    }
    values() {
      return this.entries().map(([, value]) => value);
    }
    forEach(visit: (value: string, name: string, params: this) => void, self?: unknown) {
      for (const [name, value] of this.entries()) visit.call(self, value, name, this);
    }
    [Symbol.iterator]() {
      return this.entries();
    }
    toString() {
      return serialize(this.#query.pairs);
    }
    /** Node's gives {}, which would send a call without its values. */
    toJSON() {
      return this.toString();
    }
  }

  const resolve = (text: unknown, base: unknown) =>
    lookUp<string | null>("url", textOf(text), ...(base === undefined ? [] : [textOf(base)]));

  class URL {
    #href: string;
    #params: URLSearchParams | undefined;
    static {
      for (const field of FIELDS)
        Object.defineProperty(URL.prototype, field, {
          enumerable: true,
          get(this: URL) {
            return this.#read(field);
          },
          set(this: URL, value) {
            this.#href = lookUp("changeUrl", this.toString(), field, textOf(value));
            if (this.#params && (field === "href" || field === "search"))
              queryOf(this.#params).pairs = parseQuery(this.#read("search"));
          },
        });
    }
    static canParse = (text: unknown, base?: unknown) => resolve(text, base) !== null;
    static parse(text: unknown, base?: unknown) {
      const href = resolve(text, base);
      return href === null ? null : new URL(href);
    }
    constructor(text: unknown, base?: unknown) {
      const href = resolve(text, base);
      if (href === null) throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL", input: text });
      this.#href = href;
    }
    #read(field: string) {
      return field === "href" ? this.toString() : (PARTS.exec(this.toString())?.groups?.[field] ?? "");
    }
    get origin(): string {
      const protocol = this.#read("protocol");
      const inner = protocol === "blob:" ? URL.parse(this.#read("pathname")) : null;
      if (inner && /^https?:/.test(inner.#href)) return inner.origin;
      return /^(https?|wss?|ftp):/.test(protocol) ? `${protocol}//${this.#read("host")}` : "null";
    }
    get searchParams() {
      this.#params ??= new URLSearchParams(this.#read("search"));
      return this.#params;
    }
    toString() {
      const query = this.#params && queryOf(this.#params);
      if (query?.isChanged) {
        const search = serialize(query.pairs);
        this.#href = this.#href.replace(/^([^?#]*)[^#]*/, (_all, start) => start + (search && `?${search}`));
        query.isChanged = false;
      }
      return this.#href;
    }
    toJSON() {
      return this.toString();
    }
  }

  for (const [value, { prototype }] of Object.entries({ URL, URLSearchParams }))
    Object.defineProperty(prototype, Symbol.toStringTag, { value });
  return { URL, URLSearchParams };
}
