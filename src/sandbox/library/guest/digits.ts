// As in thread/guest.ts, this source text runs inside the sandbox, so it cannot use imports or outer variables.
import type { Tools } from "./tools.ts";

/**
 * Is loaded once a run has a long number. These functions would round its stand-in, or hide it where the server cannot
 * put the digits back, so the host does their work with the real digits.
 */
export function digitsPart({ lookUp }: Tools) {
  const SAFE_DIGITS = 15;
  const LONG_DIGITS = /[\d.]{16}/;
  const { toFixed } = Number.prototype;

  Number.prototype.toFixed = function (this: number, places) {
    const rounded = toFixed.call(this, places);
    if (String(this).length <= SAFE_DIGITS) return rounded;
    return lookUp("toFixed", "", Number(this), Math.trunc(Number(places)) || 0);
  };

  for (const name of ["btoa", "atob", "encodeURI", "encodeURIComponent", "decodeURI", "decodeURIComponent"]) {
    const convert: (text: string) => string = Reflect.get(globalThis, name);
    Reflect.set(globalThis, name, (value: unknown) => {
      const text = `${value}`;
      const converted = convert(text);
      return LONG_DIGITS.test(text) || LONG_DIGITS.test(converted) ? lookUp("convert", text, name) : converted;
    });
  }
  return {};
}
