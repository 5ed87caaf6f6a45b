import { StandardOpenAPIHandler } from "@orpc/openapi/standard";
import { ORPCError } from "@orpc/server";
import type { RequestContext } from "../actions/action.ts";
import { ownError } from "../actions/errors.ts";
import type { Services } from "../actions/services.ts";
import { StreamedFile } from "../actions/streamed-file.ts";
import { routes } from "../builder/routes.ts";
import type { Sessions } from "../identity/sessions.ts";
import { authenticateToken } from "../identity/tokens.ts";
import { CountersignError } from "../platform/errors.ts";
import { isObject } from "../platform/json.ts";
import { resultJson, slicesOf } from "../platform/json-text.ts";
import type { IdentifyAsker } from "./askers.ts";
import { openRequestAccount, sendLargeJson } from "./budget.ts";
import { PROGRESS_TYPE, withProgress } from "./progress.ts";
import { type HttpContext, isDisconnected, parseJsonBody, readBearerToken, readBody } from "./request.ts";

export const API_PREFIX = "/api/v1";

function asApiError(thrown: unknown): never {
  const { code, status, message, data } = ownError(thrown);
  throw new ORPCError(code, { status, message, data });
}

/** Sends a file as an attachment, so that a page or image from an outside system cannot run on Countersign's origin. */
function download(file: File): Response {
  const disposition = `attachment; filename*=UTF-8''${encodeURIComponent(file.name.toWellFormed()).replaceAll("'", "%27")}`;
  return new Response(file instanceof StreamedFile ? file.stream() : file, {
    headers: { "content-type": file.type || "application/octet-stream", "content-disposition": disposition },
  });
}

interface ApiContext extends RequestContext {
  /** Takes a large result away from the library, which would copy it value by value. */
  takeLargeResult(result: object): void;
}

export const noSuchRoute = ({ req }: HttpContext) =>
  new CountersignError(
    "not_found",
    `There is no ${req.method} route here. ${API_PREFIX}/openapi.json lists the routes.`,
  );

/** Creates the handler for /api/v1, which reads the body, identifies the caller and calls the matching action. */
export function createApi(services: Services, sessions: Sessions, identifyAsker: IdentifyAsker) {
  const { limits } = services;
  const handler = new StandardOpenAPIHandler<ApiContext>(routes, {
    interceptors: [({ next }) => next().catch(asApiError)],
    clientInterceptors: [
      async ({ context, next }) => {
        const result = await next();
        return context.budgetAccount?.held() && isObject(result) ? context.takeLargeResult(result) : result;
      },
    ],
    customErrorResponseBodyEncoder: ({ code, message, data }) => ({ code, message, data: data ?? {} }),
  });

  async function readInput(http: HttpContext, large: boolean) {
    // A description or document arrives inside a JSON string, where it takes more room.
    const limitMb = large ? Math.max(limits.descriptionMb, limits.documentMb) * 1.5 : limits.requestMb;
    try {
      const body = parseJsonBody(await readBody(http, limitMb), limits.jsonDepth) ?? {};
      return isObject(body)
        ? { body }
        : { bodyError: new CountersignError("invalid_input", "The request's body must be a JSON object.") };
    } catch (error) {
      if (error instanceof CountersignError) return { bodyError: error };
      throw error;
    }
  }

  return async (http: HttpContext): Promise<Response> => {
    const token = readBearerToken(http);
    const identify = async () =>
      token === undefined ? sessions.personOf(http.req.raw.headers) : authenticateToken(services.store.db, token);
    const mayBeLarge = /\/(discover|documents)$/.test(http.req.path) && (await identify()) !== undefined;
    const { body, bodyError } = await readInput(http, mayBeLarge);
    // Identify the caller after reading the body, so that a slow request cannot outlive its token's revocation.
    const principal = await identify();
    const askerFor = (email: string) => identifyAsker(http, email);
    const budgetAccount = openRequestAccount(services, http.env);
    const hasClientLeft = () => isDisconnected(http);
    const caller = { principal, bearer: token !== undefined, identify, askerFor, hasClientLeft };
    async function answer(onProgress?: (step: string | object) => void): Promise<Response> {
      let largeJson: string[] | undefined;
      function takeLargeResult(result: object) {
        largeJson = resultJson(result);
      }
      const { response } = await handler.handle(
        { method: http.req.method, url: new URL(http.req.url), headers: {}, body: async () => body, signal: undefined },
        {
          prefix: API_PREFIX,
          context: { services, ...caller, bodyError, budgetAccount, onProgress, takeLargeResult },
        },
      );
      if (!response) throw noSuchRoute(http);
      if (largeJson) return sendLargeJson(http.env, slicesOf(largeJson));
      if (response.body instanceof File) return download(response.body);
      return Response.json(response.body, { status: response.status });
    }
    if (!http.req.header("accept")?.includes(PROGRESS_TYPE)) return answer();
    return withProgress((onProgress) => services.requests.track(answer(onProgress)));
  };
}
