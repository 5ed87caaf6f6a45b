// The four states of anything fetched: loading, failed, empty and crowded.
import type { InfiniteData, UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { codeOf } from "../api.ts";
import { Button, Spinner } from "./button.tsx";
import { Page } from "./layout.tsx";
import { Problem } from "./notice.tsx";

export const Loading = () => (
  <p role="status" className="flex items-center justify-center gap-2 p-8 text-muted">
    <Spinner /> Loading…
  </p>
);

interface LoadedProps<Data> {
  query: { data: Data; error: Error | null; refetch(): unknown };
  children: (data: NonNullable<Data>) => ReactNode;
}

/** Errors that trying again does not mend, each with the title of a page that meets it. */
const LASTING: Partial<Record<string, string>> = { forbidden: "You do not have access", not_found: "Nothing here" };
const lastingTitleOf = (error: unknown) => LASTING[codeOf(error) ?? ""];

const Failure = ({ query }: Pick<LoadedProps<unknown>, "query">) => (
  <Problem
    error={query.error}
    action={!lastingTitleOf(query.error) && <Button onClick={() => query.refetch()}>Try again</Button>}
  />
);

/** Data that was loaded once stays on show when a refresh fails. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>) {
  return (
    <>
      {query.error && (
        <div className={query.data === undefined ? "p-4" : ""}>
          <Failure query={query} />
        </div>
      )}
      {query.data ? children(query.data) : !query.error && <Loading />}
    </>
  );
}

/** For data that a whole page is made from, so that a failure has a heading too. */
export function LoadedPage<Data>({ query, children }: LoadedProps<Data>) {
  if (query.data || !query.error) return <Loaded query={query}>{children}</Loaded>;
  return (
    <Page narrow title={lastingTitleOf(query.error) ?? "This page could not be loaded"}>
      <Failure query={query} />
    </Page>
  );
}

export const Empty = ({ title, action, children }: { title: string; action?: ReactNode; children?: ReactNode }) => (
  <div className="card flex flex-col items-center gap-2 px-4 py-12 text-center">
    <p className="font-semibold">{title}</p>
    {children && <p className="max-w-md text-muted">{children}</p>}
    {action && <div className="mt-2 flex flex-wrap justify-center gap-2">{action}</div>}
  </div>
);

export type ListQuery<Item> = UseInfiniteQueryResult<InfiniteData<{ items: Item[] }>>;

export const itemsOf = <Item,>({ data }: ListQuery<Item>): Item[] => data?.pages.flatMap(({ items }) => items) ?? [];

export function List<Item>({
  query,
  empty,
  children,
}: {
  query: ListQuery<Item>;
  empty: ReactNode;
  children: (items: Item[]) => ReactNode;
}) {
  const items = itemsOf(query);
  return (
    <Loaded query={query}>
      {() => (
        <div className="space-y-3">
          {items.length === 0 ? empty : children(items)}
          {query.hasNextPage && (
            <Button className="w-full" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
              Show more
            </Button>
          )}
        </div>
      )}
    </Loaded>
  );
}
