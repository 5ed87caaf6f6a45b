// Markdown that a model or an outside system wrote. It becomes React elements and never HTML, so it runs no script; an
// image is only named, so nothing loads; and a link shows where it leads.
import { Lexer, type Token, type Tokens } from "marked";
import { createElement, Fragment, memo, type ReactNode } from "react";
import { CodeBlock } from "../ui/values.tsx";

/** Given as arguments, children need no keys. */
const inOrder = (children: ReactNode[]) => createElement(Fragment, null, ...children);

const nodesOf = (tokens: Token[] = []) => inOrder(tokens.map(nodeOf));

function SafeLink({ href, label, children }: { href: string; label: string; children: ReactNode }) {
  const url = URL.parse(href);
  if (!url || !/^https?:$/.test(url.protocol) || url.username) return children;
  return (
    <>
      <a href={url.href} target="_blank" rel="noopener noreferrer" className="link">
        {children}
      </a>
      {label !== href && <span className="text-muted"> ({url.host})</span>}
    </>
  );
}

const cellsOf = (cells: Tokens.TableCell[], Cell: "th" | "td") =>
  createElement(
    "tr",
    null,
    ...cells.map(({ tokens }) =>
      createElement(Cell, { className: "border border-line px-2 py-1 align-top" }, nodesOf(tokens)),
    ),
  );

function nodeOf(token: Token): ReactNode {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{nodesOf(token.tokens)}</p>;
    case "heading":
      return <p className="font-semibold">{nodesOf(token.tokens)}</p>;
    case "blockquote":
      return <blockquote className="border-l-2 border-line pl-3 text-muted">{nodesOf(token.tokens)}</blockquote>;
    case "code":
      return <CodeBlock text={token.text} />;
    case "list":
      return createElement(
        token.ordered ? "ol" : "ul",
        {
          className: `space-y-1 pl-5 ${token.ordered ? "list-decimal" : "list-disc"}`,
          start: token.start || undefined,
        },
        nodesOf(token.items),
      );
    case "list_item":
      return <li>{nodesOf(token.tokens)}</li>;
    case "table":
      return (
        <table className="text-left">
          <thead>{cellsOf(token.header, "th")}</thead>
          <tbody>{inOrder(token.rows.map((row: Tokens.TableCell[]) => cellsOf(row, "td")))}</tbody>
        </table>
      );
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, nodesOf(token.tokens));
    case "br":
    case "hr":
      return createElement(token.type, { className: "border-line" });
    case "codespan":
      return <code className="rounded bg-sunken px-1">{token.text}</code>;
    case "link":
      return (
        <SafeLink href={token.href} label={token.text}>
          {nodesOf(token.tokens)}
        </SafeLink>
      );
    case "image":
      return <span className="text-muted">[Image not loaded{token.text && `: ${token.text}`}]</span>;
    case "text":
      return token.tokens ? nodesOf(token.tokens) : token.text;
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}

function rendered(text: string): ReactNode {
  try {
    return nodesOf(Lexer.lex(text, { gfm: true, breaks: true }));
  } catch {
    // Quotes or lists that nest without end overflow the stack.
    return <p className="whitespace-pre-wrap">{text}</p>;
  }
}

export const Markdown = memo(({ text }: { text: string }) => (
  <div className="space-y-2 wrap-anywhere">{rendered(text)}</div>
));
