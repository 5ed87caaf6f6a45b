// The four states of anything fetched: loading, failed, empty and crowded.
import type { InfiniteData, UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button, Spinner } from "./button.tsx";
import { Problem } from "./notice.tsx";

export const Loading = () => (
  <p role="status" className="flex items-center justify-center gap-2 p-8 text-muted">
    <Spinner /> Loading…
  </p>
);

/** Data that was loaded once stays on show when a refresh fails. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: { data: Data; error: Error | null; refetch(): unknown };
  children: (data: NonNullable<Data>) => ReactNode;
}) {
  return (
    <>
      {query.error && (
        <div className={query.data === undefined ? "p-4" : ""}>
          <Problem error={query.error} action={<Button onClick={() => query.refetch()}>Try again</Button>} />
        </div>
      )}
      {query.data ? children(query.data) : !query.error && <Loading />}
    </>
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
