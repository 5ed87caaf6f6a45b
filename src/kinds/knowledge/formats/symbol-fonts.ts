// Symbol, Wingdings and Webdings draw other signs in the places of letters: an m in Symbol is the μ of μm.
import { codePoint } from "dingbat-to-unicode";

/** Office may store such a sign at its code plus this, in Unicode's private use area. */
const PRIVATE_USE = 0xf000;

/** Returns the signs that a font draws for a text. A text in any other font stays as it is. */
export const fromSymbolFont = (text: string, font = ""): string =>
  /^(symbol|w(ing|eb)dings)/i.test(font)
    ? text.replace(
        /[!-~\u00A1-\u00FF\uF020-\uF0FF]/g,
        (sign) => codePoint(font, sign.charCodeAt(0) % PRIVATE_USE)?.string ?? sign,
      )
    : text;
