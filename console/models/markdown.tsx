// Renders Markdown that a model or an outside system wrote. It becomes React elements and never HTML, so no script can
// run. An image is only named and never loaded, and a link shows the host that it leads to.
import { Lexer, type Token, type Tokens } from "marked";
import { createElement, Fragment, memo, type ReactNode } from "react";
import { CodeBlock } from "../ui/values.tsx";

/** Wraps children in a fragment. React needs no keys for children that are passed as arguments. */
const inOrder = (children: ReactNode[]) => createElement(Fragment, null, ...children);

const renderTokens = (tokens: Token[] = []) => inOrder(tokens.map(renderToken));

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

const renderRow = (cells: Tokens.TableCell[], Cell: "th" | "td") =>
  createElement(
    "tr",
    null,
    ...cells.map(({ tokens }) =>
      createElement(Cell, { className: "border border-line px-2 py-1 align-top" }, renderTokens(tokens)),
    ),
  );

function renderToken(token: Token): ReactNode {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{renderTokens(token.tokens)}</p>;
    case "heading":
      return <p className="font-semibold">{renderTokens(token.tokens)}</p>;
    case "blockquote":
      return <blockquote className="border-l-2 border-line pl-3 text-muted">{renderTokens(token.tokens)}</blockquote>;
    case "code":
      return <CodeBlock text={token.text} />;
    case "list":
      return createElement(
        token.ordered ? "ol" : "ul",
        {
          className: `space-y-1 pl-5 ${token.ordered ? "list-decimal" : "list-disc"}`,
          start: token.start || undefined,
        },
        renderTokens(token.items),
      );
    case "list_item":
      return <li>{renderTokens(token.tokens)}</li>;
    case "table":
      return (
        <table className="text-left">
          <thead>{renderRow(token.header, "th")}</thead>
          <tbody>{inOrder(token.rows.map((row: Tokens.TableCell[]) => renderRow(row, "td")))}</tbody>
        </table>
      );
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, renderTokens(token.tokens));
    case "br":
    case "hr":
      return createElement(token.type, { className: "border-line" });
    case "codespan":
      return <code className="rounded bg-sunken px-1">{token.text}</code>;
    case "link":
      return (
        <SafeLink href={token.href} label={token.text}>
          {renderTokens(token.tokens)}
        </SafeLink>
      );
    case "image":
      return <span className="text-muted">[Image not loaded{token.text && `: ${token.text}`}]</span>;
    case "text":
      return token.tokens ? renderTokens(token.tokens) : token.text;
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}

function renderMarkdown(text: string): ReactNode {
  try {
    return renderTokens(Lexer.lex(text, { gfm: true, breaks: true }));
  } catch {
    // Very deeply nested quotes or lists overflow the stack.
    return <p className="whitespace-pre-wrap">{text}</p>;
  }
}

export const Markdown = memo(({ text }: { text: string }) => (
  <div className="space-y-2 wrap-anywhere">{renderMarkdown(text)}</div>
));
