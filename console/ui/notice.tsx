import type { ReactNode } from "react";
import { asObject } from "../json.ts";
import { type Tone, tones } from "./badge.tsx";
import { Copyable } from "./copy.tsx";
import { Exact } from "./values.tsx";

export function Notice({ tone = "plain", action, children }: { tone?: Tone; action?: ReactNode; children: ReactNode }) {
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={`flex flex-wrap items-center justify-between gap-3 rounded-md px-3 py-2 ${tones[tone]}`}
    >
      <div className="min-w-0 flex-1 basis-64 wrap-anywhere">{children}</div>
      {action}
    </div>
  );
}

/** A message that ends in the address of the page with its remedy shows that address as a link. */
function Message({ text, pageUrl }: { text: string; pageUrl: unknown }) {
  if (typeof pageUrl !== "string" || !pageUrl.startsWith(`${location.origin}/`) || !text.endsWith(pageUrl)) return text;
  return (
    <>
      {text.slice(0, -pageUrl.length)}
      <a className="text-inherit underline" href={pageUrl}>
        {pageUrl}
      </a>
    </>
  );
}

/** Shows an error's message, with any GRANT statements that would fix it and any response from the outside system. */
export function Problem({
  error,
  action,
}: {
  error: { message: string; data?: unknown } | null | undefined;
  action?: ReactNode;
}) {
  if (!error) return null;
  const { body, grants, pageUrl } = asObject(error.data);
  return (
    <Notice tone="bad" action={action}>
      {error instanceof TypeError ? (
        "Countersign could not be reached. Check your network connection, then reload the page to see the current state."
      ) : (
        <Message text={error.message} pageUrl={pageUrl} />
      )}
      {Array.isArray(grants) && (
        <div className="mt-2 text-ink">
          <Copyable label="Statements to run" text={grants.join("\n")} />
        </div>
      )}
      {body != null && (
        <pre className="mt-2 whitespace-pre-wrap">
          <Exact text={typeof body === "string" ? body : JSON.stringify(body, null, 2)} />
        </pre>
      )}
    </Notice>
  );
}
