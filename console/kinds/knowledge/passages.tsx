import { asArray, asObject, type JsonObject } from "../../json.ts";
import { AsJson } from "../../ui/output.tsx";
import { Exact } from "../../ui/values.tsx";

function Passage({ of: { document, heading, clause, page, text, unreadPages } }: { of: JsonObject }) {
  const place = [heading, clause && `clause ${clause}`, page && `page ${page}`].filter(Boolean).join(", ");
  const unread = asArray(unreadPages);
  return (
    <li className="space-y-1 py-3 first:pt-0 last:pb-0">
      <p className="flex flex-wrap items-baseline gap-x-2">
        <span className="font-medium">
          <Exact text={String(document)} />
        </span>
        {place && (
          <span className="text-xs text-muted">
            <Exact text={place} />
          </span>
        )}
      </p>
      <blockquote dir="auto" className="border-s-2 border-line ps-3">
        <Exact text={String(text)} />
      </blockquote>
      {unread.length > 0 && (
        <p className="text-xs text-warn">Scanned pages that were not searched: {unread.join(", ")}</p>
      )}
    </li>
  );
}

/** Lists the passages that a search found, best match first. */
export function Passages({ of }: { of: unknown }) {
  const passages = asArray(asObject(of).passages).map(asObject);
  return (
    <>
      {passages.length === 0 ? (
        <p className="text-muted">No passage matches. Search matches words, not meaning, so try other words.</p>
      ) : (
        <ol aria-label="Passages" className="divide-y divide-line">
          {passages.map((passage, rank) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a passage has no id, and a document can repeat its text
            <Passage key={rank} of={passage} />
          ))}
        </ol>
      )}
      <AsJson of={of} />
    </>
  );
}
