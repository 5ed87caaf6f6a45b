// Tells how an element of a web page shows its text: hidden, struck out, raised, or in a symbol font.
import type { Style } from "./css/cascade.ts";
import type { MarkedText } from "./marks.ts";
import type { Element } from "./markup.ts";

/** What an element passes on to the elements inside it. */
export interface Look extends Omit<MarkedText, "text"> {
  isInvisible?: boolean;
  /** The text is moved up, which may raise it or only align it. */
  isLifted?: boolean | undefined;
  font?: string | undefined;
}

const UNSHOWN = new Set("script style template noscript svg iframe select title".split(" "));
const STRUCK = new Set(["s", "strike", "del"]);
const POSITIONS = new Map<string | undefined, Look["position"]>([
  ["sup", "raised"],
  ["super", "raised"],
  ["sub", "lowered"],
]);

/** Some pages hide their whole body until a script has run. */
const isPage = (name: string) => name === "html" || name === "body";

/** Whether an element is left out, with all that it holds. */
export const isHidden = ({ name, attributes: { hidden } }: Element, { display }: Style): boolean =>
  UNSHOWN.has(name) || (hidden !== undefined && hidden !== "until-found") || (display === "none" && !isPage(name));

/** Returns the first font of a list. The shorthand `font` has a size before the list. */
const firstFont = (fonts: string) => /([a-z][a-z ]*(?: \d)?)["']?$/i.exec(fonts.split(",")[0]?.slice(-40) ?? "")?.[1];

export function lookOf({ name, attributes }: Element, style: Style, outer: Look): Look {
  const fonts = style["font-family"] ?? (name === "font" ? attributes.face : undefined);
  const isInline = !/^(td|th|tr|p|div|li)$/.test(name);
  return {
    struck: outer.struck || STRUCK.has(name) || style["text-decoration"]?.includes("line-through"),
    // The tag outranks the style, because many sheets put `sup` on the baseline and then shift it in another way.
    position: POSITIONS.get(name) ?? POSITIONS.get(isInline ? style["vertical-align"] : "") ?? outer.position,
    isLifted:
      isInline &&
      (outer.isLifted ||
        /^(top|text-top|0?\.?[1-9])/.test(style["vertical-align"] ?? "") ||
        style.top?.startsWith("-")),
    isInvisible:
      style.visibility !== "visible" &&
      !isPage(name) &&
      (outer.isInvisible || /hidden|collapse/.test(style.visibility ?? "")),
    font: fonts ? firstFont(fonts) : outer.font,
  };
}
