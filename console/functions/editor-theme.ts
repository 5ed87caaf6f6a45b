import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

// The theme uses the console's design tokens, so it follows light and dark mode automatically.
const color = (token: string) => `var(--color-${token})`;
const toned = (tone: string) => ({ color: color(tone), backgroundColor: color(`${tone}-soft`) });

export const editorTheme = [
  EditorView.theme({
    "&": { color: color("ink"), fontSize: "13px" },
    "&.cm-focused": { outline: `2px solid ${color("accent")}`, outlineOffset: "-1px", borderRadius: "6px" },
    ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "20px", borderRadius: "6px" },
    ".cm-content, .cm-gutter": { minHeight: "18rem" },
    ".cm-gutters": { color: color("muted"), backgroundColor: color("sunken"), border: "none" },
    ".cm-cursor": { borderLeftColor: color("ink") },
    ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
      background: `color-mix(in srgb, ${color("accent")} 22%, transparent)`,
    },
    ".cm-tooltip": { backgroundColor: color("surface"), border: `1px solid ${color("edge")}` },
    ".cm-tooltip-autocomplete ul li[aria-selected]": { background: color("accent"), color: color("on-accent") },
    ".remark": { padding: "2px 8px", fontFamily: "var(--font-sans)" },
    ".remark-bad": toned("bad"),
    ".remark-warn": toned("warn"),
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.keyword, color: color("accent"), fontWeight: "600" },
      { tag: [tags.string, tags.regexp], color: color("good") },
      { tag: [tags.number, tags.bool, tags.null, tags.typeName], color: color("warn") },
      { tag: tags.comment, color: color("muted"), fontStyle: "italic" },
    ]),
  ),
];
