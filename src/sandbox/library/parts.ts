// The parts of the library that a machine loads when code first uses them.
import { bytesPart } from "./guest/bytes.ts";
import { clonePart } from "./guest/clone.ts";
import { digitsPart } from "./guest/digits.ts";
import { intlPart } from "./guest/intl.ts";
import { localesPart } from "./guest/locales.ts";
import { urlPart } from "./guest/url.ts";

const PARTS = {
  bytes: bytesPart,
  clone: clonePart,
  digits: digitsPart,
  intl: intlPart,
  locales: localesPart,
  url: urlPart,
};

export type PartName = keyof typeof PARTS;

/** Returns an expression for the part's function. */
export const sourceOf = (part: string) => `"use strict"; (${Reflect.get(PARTS, part)})`;
