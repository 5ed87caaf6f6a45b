// Makes a kind of connection out of an integration. A write is `failed` only if its last step is known to have done nothing.

import { z } from "zod";
import { CountersignError, invalidInput } from "../../platform/errors.ts";
import { jsonSchemaOf, parseInput } from "../../platform/input.ts";
import { asObject, digestOf, type JsonObject, valueAt } from "../../platform/json.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { publicError } from "../../platform/logger.ts";
import { withIntegersAsText } from "../../platform/numbers.ts";
import { declaredFields } from "../api/description/output-fields.ts";
import type { Candidate, Connector, Guards, Outcome, Target } from "../connector.ts";
import type { HttpRequest, PlannedRequest, ToolRequest } from "../requests.ts";
import { readWebAddress } from "../web-address.ts";
import { type OpenedFile, openFile } from "./files.ts";
import type { Integration } from "./integration.ts";
import type { Context, Method } from "./method.ts";
import { refuse } from "./method.ts";
import { type Answer, buildHttpRequest, callProvider } from "./provider.ts";

function candidateOf(name: string, method: Method): Candidate {
  const { summary, description = "", money = false, classOf } = method;
  const definition = {
    inputSchema: jsonSchemaOf(method.input, "input"),
    outputFields: classOf ? [] : declaredFields(jsonSchemaOf(method.output, "output"), {}),
    call: { method: name },
    ...(classOf && { classPerCall: true }),
  };
  return { name, route: name, summary, description, class: method.class, money, definition, unsupported: null };
}

/** The mark holds the write's id, which its caller cannot have known, so none of the caller's text is taken for one. */
const filled = ({ body, ...request }: HttpRequest, marker: string, earlier: Answer | undefined): HttpRequest => ({
  ...request,
  body: body?.replace(new RegExp(`"\\{\\{${marker} ([\\w.]+)\\}\\}"`, "g"), (_mark, path) =>
    JSON.stringify(z.string().parse(valueAt(earlier?.json, path))),
  ),
});

export function connectorForIntegration(
  integration: Integration,
): Connector<{ method: string }, ToolRequest | PlannedRequest> {
  const { title, methods } = integration;

  function methodNamed(name: string): Method {
    const method = Object.hasOwn(methods, name) && methods[name];
    if (method) return method;
    throw new CountersignError("not_enabled", `${title} no longer has the method ${name}. Run Discover again.`);
  }

  function ownError(thrown: unknown): CountersignError {
    if (!(thrown instanceof z.ZodError)) return publicError(thrown);
    const at = thrown.issues[0]?.path.join(".") || "its top";
    const message = `${title}'s answer is not as expected, at ${at}. Check the connection's address.`;
    return new CountersignError("upstream_failed", message, { cause: "unreadable" });
  }
  const rethrow = (thrown: unknown) => Promise.reject(ownError(thrown));

  const contextOf = (target: Target): Context<JsonObject> => ({
    settings: target.destination.settings,
    keepFile: target.keepFile,
    async look(request) {
      const http = buildHttpRequest(integration, target, request);
      const result = await callProvider(integration, target, http, { writes: false });
      if ("error" in result) throw result.error;
      return result.answer;
    },
  });

  async function guard({ tool, arguments: input }: ToolRequest, target: Target, marker: string) {
    const { plan: makePlan, seconds, filesIn } = methodNamed(tool);
    if (!makePlan) throw invalidInput([{ path: "class", message: `is read for ${tool}, and cannot be raised` }]);
    const opened: OpenedFile[] = [];
    const { steps, ...plan } = await makePlan(input, {
      ...contextOf(target),
      marker,
      fromEarlier: (path) => `{{${marker} ${path}}}`,
      async openFile(given) {
        const file = await openFile(target.findFile, given);
        opened.push(file);
        return file;
      },
    });
    const requests = steps.map((step) => buildHttpRequest(integration, target, step));
    const last = requests.pop();
    if (!last) throw new Error(`${tool} planned no step.`);
    const files = [...opened, ...((await filesIn?.(last)) ?? [])]
      .map(({ bytes, ...file }) => ({ ...file, size: bytes.length }))
      .sort((a, b) => (a.name + a.digest < b.name + b.digest ? -1 : 1));
    return { ...last, plan: { ...plan, method: tool, marker, seconds, files, earlier: requests } };
  }

  async function write({ plan, ...last }: PlannedRequest, target: Target): Promise<Outcome> {
    const { result } = methodNamed(plan.method);
    let answer: Answer | undefined;
    for (const step of [...plan.earlier, last]) {
      const request = filled(step, plan.marker, answer);
      const exchanged = await callProvider(integration, target, request, { writes: true, seconds: plan.seconds });
      if ("error" in exchanged)
        return { status: step === last && !exchanged.certain ? "unknown" : "failed", error: exchanged.error };
      answer = exchanged.answer;
    }
    // An answer that cannot be read may not be the provider's at all, such as a proxy's page.
    return Promise.try(() => answer && result?.(answer, { ...contextOf(target), ...plan })).then(
      (output) => ({ status: "succeeded", output }),
      (thrown) => ({ status: "unknown", error: ownError(thrown) }),
    );
  }

  const read = async ({ tool, arguments: input }: ToolRequest, target: Target): Promise<Outcome> => ({
    status: "succeeded",
    // A method may decode what the provider sent, such as a mail's body, which redaction could not read before.
    output: target.redact.value(await methodNamed(tool).run?.(input, contextOf(target))),
  });

  const guards: Guards<ToolRequest, PlannedRequest> = {
    plan: (request, target, writeId) => guard(request, target, writeId).catch(rethrow),
    async confirm(request, input, target, writeId) {
      const deadline = secondsFromNow(target.limits.upstreamSeconds);
      const now = await guards.plan({ tool: request.plan.method, arguments: input }, target, writeId);
      if (digestOf(now) !== digestOf(request)) {
        const message = `The data that this write was checked against has changed at ${title}, so nothing was sent. Ask for approval again to see the write as it would be now.`;
        throw refuse(message, { now: { sentence: now.plan.sentence, facts: now.plan.facts } });
      }
      // Any later, and the write's lease could run out while it is being sent.
      if (Date.now() > deadline)
        throw new CountersignError(
          "upstream_failed",
          "The provider was too slow to check the write, so nothing was sent.",
        );
    },
    secondsToSend: ({ plan }, { upstreamSeconds }) =>
      upstreamSeconds + (plan.earlier.length + 1) * Math.max(plan.seconds ?? 0, upstreamSeconds),
    findAtProvider: async ({ plan }, target, since) =>
      methodNamed(plan.method)
        .check?.({ ...contextOf(target), ...plan, since })
        .catch(rethrow),
    addsUp: (name) => methods[name]?.addsUp === true,
    findFile: async (request, digest) =>
      (await methodNamed(request.plan.method).filesIn?.(request))?.find((file) => file.digest === digest)?.bytes,
  };

  return {
    credentialTypes: integration.oauth ? ["oauth2_authorization_code", "bearer"] : ["bearer"],
    readAddress: (text) => ({ address: readWebAddress(text || integration.address).href.replace(/\/+$/, "") }),
    readSettings: (settings) => parseInput(z.object({ settings: integration.settings }), { settings }).settings,
    discover: async (target) => ({
      title,
      url: null,
      basePath: "",
      served: true,
      complete: true,
      account: await integration.account(contextOf(target)).catch(rethrow),
      candidates: Object.entries(methods).map(([name, method]) => candidateOf(name, method)),
      warnings: [],
    }),
    classOf: ({ call }, input) => methodNamed(call.method).classOf?.(input),
    prepare({ call }, given) {
      const input = asObject(withIntegersAsText(given));
      parseInput(methodNamed(call.method).input, input);
      return { tool: call.method, arguments: input };
    },
    guards,
    send: (request, target) =>
      ("plan" in request ? write(request, target) : read(request, target)).catch((thrown) => ({
        status: "failed",
        error: ownError(thrown),
      })),
  };
}
