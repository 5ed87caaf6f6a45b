// The client for the server's public API, with types inferred from the server's actions.
import { createORPCClient, ORPCError } from "@orpc/client";
import type { StandardLinkClient } from "@orpc/client/standard";
import { StandardOpenAPILink } from "@orpc/openapi-client/standard";
import type { InferRouterInputs, InferRouterOutputs, RouterClient } from "@orpc/server";
import { createTanstackQueryUtils } from "@orpc/tanstack-query";
import type { routes as actions } from "../src/builder/routes.ts";

import { asObject, readBody } from "./json.ts";

declare const API_ROUTES: typeof actions;

export type Inputs = InferRouterInputs<typeof actions>;
export type Outputs = InferRouterOutputs<typeof actions>;

export type Me = Outputs["organizations"]["me"];
export type Connection = Outputs["connections"]["get"];
export type OperationRow = Outputs["operations"]["list"]["items"][number];
export type Operation = Outputs["operations"]["get"];
export type Agent = Outputs["agents"]["get"];
export type Trigger = Agent["triggers"][number];
export type Firing = Outputs["triggers"]["firings"]["items"][number];
export type LiveTrigger = Outputs["triggers"]["list"]["items"][number];
export type TriggerSummary = Outputs["triggers"]["listAll"]["items"][number];
export type TriggerChange = Outputs["agents"]["activation"]["triggers"][number];
export type Verdict = Outputs["monitor"]["resources"]["items"][number];
export type Write = Outputs["writes"]["get"];
export type LogEntry = Outputs["log"]["list"]["items"][number];
export type Token = Outputs["tokens"]["revoke"];

/** Turns an error response from the server into an error that has its code, message and data. */
export function toApiError(body: unknown, { status }: { status: number }) {
  const {
    code = "unavailable",
    message = `The server answered ${status}. Try again in a moment.`,
    data,
  } = asObject(body);
  return new ORPCError(String(code), { status, message: String(message), data });
}

/** oRPC's own transport reads answers with `JSON.parse`, which rounds long numbers. */
const transport: StandardLinkClient<object> = {
  async call({ url, method, body, signal }) {
    const headers = { "content-type": "application/json" };
    const response = await fetch(url, { method, headers, body: JSON.stringify(body), signal, redirect: "manual" });
    return { status: response.status, headers: {}, body: () => readBody(response) };
  },
};

export const client: RouterClient<typeof actions> = createORPCClient(
  new StandardOpenAPILink(API_ROUTES, transport, {
    url: `${location.origin}/api/v1`,
    customErrorResponseBodyDecoder: toApiError,
  }),
);

export const api = createTanstackQueryUtils(client);

/** Calls a route under /api/auth. The request is a POST if there is a body, and otherwise a GET. */
export async function auth(route: string, body?: object) {
  const response = await fetch(
    `/api/auth/${route}`,
    body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) },
  );
  const answer: unknown = await response.json().catch(() => null);
  if (!response.ok) throw toApiError(answer, response);
  // A proxy's own page can come with the status 200.
  if (answer === null) throw new Error("Something other than Countersign answered. Reload the page, and try again.");
  return asObject(answer);
}

export const errorCodeOf = (error: unknown): string | undefined =>
  error instanceof ORPCError ? error.code : undefined;

/** Throws if `lookUp` finds something. A PUT both creates and replaces, so a form that creates must check first. */
export async function requireNew(lookUp: Promise<unknown>, what: string): Promise<void> {
  const found = await lookUp.catch((error) => (errorCodeOf(error) === "not_found" ? undefined : Promise.reject(error)));
  if (found) throw new Error(`${what} already exists. Choose another name.`);
}

/** Options for a list that is fetched page by page. */
export const pages = <Input>(input: Input) => ({
  input: (cursor: string | undefined) => ({ ...input, cursor }),
  initialPageParam: undefined,
  getNextPageParam: ({ nextCursor }: { nextCursor: string | null }) => nextCursor,
});

/** Fetches every page of a list, and returns all the items. */
export async function fetchAll<Item>(
  list: (page: { limit: number; cursor?: string }) => Promise<{ items: Item[]; nextCursor: string | null }>,
): Promise<Item[]> {
  const all: Item[] = [];
  let cursor: string | undefined;
  do {
    const { items, nextCursor } = await list({ limit: 1000, cursor });
    all.push(...items);
    cursor = nextCursor ?? undefined;
  } while (cursor);
  return all;
}

/** Query options that poll for data which other people or agents change. */
export const LIVE = { refetchInterval: 3000 };
