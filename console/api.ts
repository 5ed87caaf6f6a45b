// The console's only knowledge of the server: the public API, typed from its actions.
import { createORPCClient, ORPCError } from "@orpc/client";
import type { StandardLinkClient } from "@orpc/client/standard";
import { StandardOpenAPILink } from "@orpc/openapi-client/standard";
import type { InferRouterInputs, InferRouterOutputs, RouterClient } from "@orpc/server";
import { createTanstackQueryUtils } from "@orpc/tanstack-query";
import type { routes as actions } from "../src/builder/routes.ts";

import { asObject, bodyOf } from "./json.ts";

declare const API_ROUTES: typeof actions;

export type Inputs = InferRouterInputs<typeof actions>;
export type Outputs = InferRouterOutputs<typeof actions>;

export type Me = Outputs["organizations"]["me"];
export type Connection = Outputs["connections"]["get"];
export type OperationRow = Outputs["operations"]["list"]["items"][number];
export type Operation = Outputs["operations"]["get"];
export type Agent = Outputs["agents"]["get"];
export type Verdict = Outputs["monitor"]["resources"]["items"][number];
export type Write = Outputs["writes"]["get"];
export type LogEntry = Outputs["log"]["list"]["items"][number];
export type Token = Outputs["tokens"]["revoke"];

export function errorOf(body: unknown, { status }: { status: number }) {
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
    return { status: response.status, headers: {}, body: () => bodyOf(response) };
  },
};

export const client: RouterClient<typeof actions> = createORPCClient(
  new StandardOpenAPILink(API_ROUTES, transport, {
    url: `${location.origin}/api/v1`,
    customErrorResponseBodyDecoder: errorOf,
  }),
);

export const api = createTanstackQueryUtils(client);

/** One of the routes under /api/auth: a POST, or with no body a GET. */
export async function auth(route: string, body?: object) {
  const response = await fetch(
    `/api/auth/${route}`,
    body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) },
  );
  const answer: unknown = await response.json().catch(() => null);
  if (!response.ok) throw errorOf(answer, response);
  // A proxy's own page can come with the status 200.
  if (answer === null) throw new Error("Something other than Countersign answered. Reload the page, and try again.");
  return asObject(answer);
}

export const codeOf = (error: unknown): string | undefined => (error instanceof ORPCError ? error.code : undefined);

/** A PUT both creates and replaces, so a form that means to create looks first. */
export async function requireNew(lookUp: Promise<unknown>, what: string): Promise<void> {
  const found = await lookUp.catch((error) => (codeOf(error) === "not_found" ? undefined : Promise.reject(error)));
  if (found) throw new Error(`${what} already exists. Choose another name.`);
}

/** Options for a list that is fetched page by page. */
export const pages = <Input>(input: Input) => ({
  input: (cursor: string | undefined) => ({ ...input, cursor }),
  initialPageParam: undefined,
  getNextPageParam: ({ nextCursor }: { nextCursor: string | null }) => nextCursor,
});

/** Every item of a list, for choosing among. */
export async function allOf<Item>(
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

/** How often a list that others change is fetched again. */
export const LIVE = { refetchInterval: 3000 };
