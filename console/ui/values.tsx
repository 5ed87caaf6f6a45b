// Shows outside data exactly. Characters that would hide or reorder text are spelled out, so that a person reads what
// would really be sent.
import { type ReactNode, useState } from "react";
import { listLeaves, plainText } from "../json.ts";
import { Button } from "./button.tsx";

const INVISIBLE = /((?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;
const ROWS_AT_FIRST = 200;

/** Shows untrusted text, with each invisible character replaced by its code point. */
export function Exact({ text }: { text: string }) {
  let offset = 0;
  const parts = text.split(INVISIBLE).map((part, index) => {
    offset += part.length;
    if (index % 2 === 0) return part;
    return (
      <mark key={offset} className="rounded bg-warn-soft px-1 font-mono text-xs text-warn">
        U+{part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}
      </mark>
    );
  });
  return <bdi className="whitespace-pre-wrap wrap-anywhere">{parts}</bdi>;
}

export function Value({ of }: { of: unknown }) {
  if (of === "") return <span className="text-muted italic">empty text</span>;
  return typeof of === "string" ? (
    <Exact text={of} />
  ) : (
    <code>{typeof of === "number" ? plainText(of) : JSON.stringify(of)}</code>
  );
}

export const Facts = ({ children }: { children: ReactNode }) => <dl className="divide-y divide-line">{children}</dl>;

export const Fact = ({ name, children }: { name: ReactNode; children: ReactNode }) => (
  <div className="grid gap-x-4 py-2 first:pt-0 last:pb-0 sm:grid-cols-[min(11rem,40%)_minmax(0,1fr)]">
    <dt className="text-muted">{name}</dt>
    <dd className="min-w-0 wrap-anywhere">{children}</dd>
  </div>
);

/**
 * Lists every leaf of a value under its path. With `whole`, a long list is not shortened behind a "Show all" button.
 * `show` may give something else to show for a leaf.
 */
export function ValuesTable({
  of,
  whole = false,
  show,
}: {
  of: unknown;
  whole?: boolean;
  show?: (path: string, value: unknown) => ReactNode;
}) {
  const [all, setAll] = useState(whole);
  const rows = listLeaves(of);
  if (rows.length === 1 && rows[0]?.[0] === "") return <Value of={of} />;
  return (
    <div className="space-y-3">
      <Facts>
        {(all ? rows : rows.slice(0, ROWS_AT_FIRST)).map(([path, value]) => (
          <Fact
            key={path}
            name={
              <code>
                <Exact text={path} />
              </code>
            }
          >
            {show?.(path, value) ?? <Value of={value} />}
          </Fact>
        ))}
      </Facts>
      {!all && rows.length > ROWS_AT_FIRST && (
        <Button onClick={() => setAll(true)}>Show all {rows.length} values</Button>
      )}
    </div>
  );
}

export const Disclosure = ({ title, open, children }: { title: string; open?: boolean; children: ReactNode }) => (
  <details open={open}>
    <summary className="py-1 font-medium text-muted">{title}</summary>
    <div className="mt-2 space-y-3">{children}</div>
  </details>
);

export const CodeBlock = ({ text }: { text: string }) => (
  <pre className="rounded-md bg-sunken p-3">
    <Exact text={text} />
  </pre>
);
