import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api } from "../api.ts";
import { asArray } from "../json.ts";
import type { Signature } from "../resources/signatures.ts";
import { useOrg } from "../shell/org.ts";
import { ClassBadge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { SearchBox } from "../ui/fields.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { CodeBlock } from "../ui/values.tsx";

const MAX_SHOWN = 30;

type Insert = ((text: string) => void) | undefined;

function callSnippet({ name, inputSchema }: Signature): string {
  const fields = asArray(inputSchema.required).map((key) =>
    /^[A-Za-z_$][\w$]*$/.test(String(key)) ? key : `${JSON.stringify(key)}: undefined`,
  );
  return `await ${name}(${fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}"})`;
}

function SignatureDetails({ reference, insert }: { reference: string; insert: Insert }) {
  const { org } = useOrg();
  return (
    <Loaded query={useQuery(api.signatures.get.queryOptions({ input: { org, reference } }))}>
      {(signature) => (
        <div className="space-y-2 pb-3 text-xs [&_pre]:whitespace-pre-wrap">
          <CodeBlock text={signature.signature} />
          {insert && <Button onClick={() => insert(callSnippet(signature))}>Insert a call</Button>}
        </div>
      )}
    </Loaded>
  );
}

export function SignaturesPanel({ insert }: { insert: Insert }) {
  const { org } = useOrg();
  const [search] = useUrlState("search");
  const [opened, open] = useUrlState("signature");
  const input = { org, limit: MAX_SHOWN, search: search || undefined };
  const query = useQuery(api.signatures.list.queryOptions({ input, placeholderData: keepPreviousData }));
  return (
    <section className="card min-w-0 space-y-2 p-3">
      <h2 className="font-semibold">What it can call</h2>
      <SearchBox name="search" label="Search signatures" />
      <Loaded query={query}>
        {({ items, nextCursor }) => (
          <ul className="max-h-96 divide-y divide-line overflow-y-auto">
            {items.map((row) => (
              <li key={row.reference}>
                <button
                  type="button"
                  className="flex w-full items-start gap-2 py-2 text-left -outline-offset-2"
                  aria-expanded={opened === row.reference}
                  onClick={() => open(opened === row.reference ? "" : row.reference)}
                >
                  <span className="min-w-0 flex-1">
                    <code>{row.name}</code>
                    <span className="block text-xs text-muted wrap-anywhere">{row.summary}</span>
                  </span>
                  <ClassBadge of={row} />
                </button>
                {opened === row.reference && <SignatureDetails reference={opened} insert={insert} />}
              </li>
            ))}
            {items.length === 0 && (
              <li className="py-2 text-muted">
                {search ? "Nothing matches." : "Operations appear here once they are enabled."}
              </li>
            )}
            {nextCursor && <li className="py-2 text-muted">Search to find the rest.</li>}
          </ul>
        )}
      </Loaded>
    </section>
  );
}
