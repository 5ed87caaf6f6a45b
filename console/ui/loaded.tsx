// Components for the states of fetched data: loading, failed, empty, and too long for one page.
import type { InfiniteData, UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { errorCodeOf } from "../api.ts";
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

/** The errors that a retry cannot fix, each with the page title to show for it. */
const PERMANENT_ERRORS: Partial<Record<string, string>> = {
  forbidden: "You do not have access",
  not_found: "Nothing here",
};
const permanentErrorTitle = (error: unknown) => PERMANENT_ERRORS[errorCodeOf(error) ?? ""];

const Failure = ({ query }: Pick<LoadedProps<unknown>, "query">) => (
  <Problem
    error={query.error}
    action={!permanentErrorTitle(query.error) && <Button onClick={() => query.refetch()}>Try again</Button>}
  />
);

/** Renders a query's data, a spinner or an error. Data that has loaded stays visible when a later refresh fails. */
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

/** Works like `Loaded` for the data of a whole page, and gives an error a page heading too. */
export function LoadedPage<Data>({ query, children }: LoadedProps<Data>) {
  if (query.data || !query.error) return <Loaded query={query}>{children}</Loaded>;
  return (
    <Page narrow title={permanentErrorTitle(query.error) ?? "This page could not be loaded"}>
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

export const loadedItems = <Item,>({ data }: ListQuery<Item>): Item[] =>
  data?.pages.flatMap(({ items }) => items) ?? [];

export function List<Item>({
  query,
  empty,
  children,
}: {
  query: ListQuery<Item>;
  empty: ReactNode;
  children: (items: Item[]) => ReactNode;
}) {
  const items = loadedItems(query);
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
