import { ArrowRight } from "lucide-react";
import type { Verdict } from "../api.ts";
import { ReferenceLink } from "../resources/areas.tsx";
import { inWords } from "../ui/badge.tsx";

type Link = NonNullable<Verdict["chain"]>[number];

export const toReference = ({ kind, name }: Pick<Link, "kind" | "name">): string =>
  kind === "function" || kind === "script" ? `${kind}s.${name}` : name;

/** Says how the last link depends on the previous one, such as "reads due on line 3" or "runs scripts.remind". */
export function dependenceInWords(links: Link[]): string {
  const [before, last] = links.slice(-2);
  const field = links.find(({ kind }) => kind === "field");
  const object = field && last?.note?.startsWith("reads") ? field : before;
  return last?.note?.replace(/\bit\b/, () => (object ? toReference(object) : "it")) ?? "";
}

/**
 * Draws a verdict's chain, from the change in a system to the resource that it stops. On a narrow screen it runs
 * downwards.
 */
export function Chain({ links }: { links: Link[] }) {
  const cause = links.find(({ note }) => note);
  return (
    <ol aria-label="Chain" className="flex flex-col flex-wrap gap-1 md:flex-row md:gap-y-2">
      {links.map((link, index) => (
        <li key={`${link.kind} ${link.name} ${link.note}`} className="flex flex-col items-center gap-1 md:flex-row">
          {index > 0 && <ArrowRight aria-hidden className="size-4 shrink-0 rotate-90 text-muted md:rotate-0" />}
          <div
            className={`self-stretch rounded-md border px-2 py-1 wrap-anywhere ${link === cause ? "border-bad" : "border-edge"}`}
          >
            <p className="text-xs text-muted">{inWords(link.kind)}</p>
            {link.kind === "field" || link.kind === "connection" ? (
              <code>{link.name}</code>
            ) : (
              <ReferenceLink to={toReference(link)} />
            )}
            <p className={`text-xs ${link === cause ? "font-medium text-bad" : "text-muted"}`}>{link.note}</p>
          </div>
        </li>
      ))}
    </ol>
  );
}
