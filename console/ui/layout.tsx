import { Link } from "@tanstack/react-router";
import { type ReactNode, useEffect } from "react";
import { useUrlState } from "./url-state.ts";
import { keysOf, oneOf } from "./words.ts";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Countersign`;
  }, [title]);
}

interface PageProps {
  title: string;
  heading?: ReactNode;
  /** The link back to the parent page, shown above the heading. */
  parent?: ReactNode;
  about?: ReactNode;
  actions?: ReactNode;
  narrow?: boolean;
  children: ReactNode;
}

export function Page({ title, heading = title, parent, about, actions, narrow = false, children }: PageProps) {
  useTitle(title);
  return (
    <div className={`mx-auto space-y-4 px-4 py-6 md:px-8 ${narrow ? "max-w-3xl" : "max-w-6xl"}`}>
      <header className="flex flex-wrap items-end justify-between gap-3">
        <div className="min-w-0 space-y-1">
          {parent && <div className="text-muted hover:*:underline">{parent}</div>}
          <h1 className="text-xl font-semibold tracking-tight wrap-anywhere">{heading}</h1>
          {about && <div className="text-muted wrap-anywhere">{about}</div>}
        </div>
        {actions && <div className="flex flex-wrap gap-2">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function Section({
  title,
  about,
  actions,
  children,
}: {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <section className="card space-y-3 p-4">
      <SectionHeader title={title} about={about} actions={actions} />
      {children}
    </section>
  );
}

export const SectionHeader = ({ title, about, actions }: { title: string; about?: ReactNode; actions?: ReactNode }) => (
  <div className="flex flex-wrap items-start justify-between gap-3">
    <div className={`min-w-0 grow ${about ? "basis-56" : ""}`}>
      <h2 className="font-semibold">{title}</h2>
      {about && <p className="mt-1 text-muted">{about}</p>}
    </div>
    {actions && <div className="flex flex-wrap gap-2">{actions}</div>}
  </div>
);

/**
 * Returns the current tab and the tab bar. The current tab is the one that the URL names, or else the first. A tab
 * without a label is left out.
 */
export function useTabs<Key extends string>(
  labels: Record<Key, ReactNode>,
  name = "tab",
): [Key | undefined, ReactNode] {
  const keys = keysOf(labels).filter((key) => labels[key]);
  const current = oneOf(keys, useUrlState(name)[0]) ?? keys[0];
  const bar = (
    <nav aria-label="Tabs" className="flex flex-wrap gap-x-3 border-b border-line max-sm:text-[0.8125rem] sm:gap-x-4">
      {keys.map((key) => (
        <Link
          key={key}
          to="."
          search={{ [name]: key }}
          aria-current={key === current ? "page" : undefined}
          className={`-mb-px flex items-center gap-1.5 border-b-2 py-2 font-medium ${key === current ? "border-accent" : "border-transparent text-muted hover:text-ink"}`}
        >
          {labels[key]}
        </Link>
      ))}
    </nav>
  );
  return [current, bar];
}
