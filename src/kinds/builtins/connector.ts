// Turns a built-in integration into a connector. A write is `failed` only if its last step is known to have had no
// effect.

import { z } from "zod";
import { CountersignError, invalidField } from "../../platform/errors.ts";
import { jsonSchemaOf, parseInput } from "../../platform/input.ts";
import { asObject, digestOf, type JsonObject, valueAt } from "../../platform/json.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { publicError } from "../../platform/logger.ts";
import { withIntegersAsText } from "../../platform/numbers.ts";
import { declaredFields } from "../api/description/output-fields.ts";
import { isDropped } from "../api/diagnosis.ts";
import type { Connector, Guards } from "../connector.ts";
import type { Candidate } from "../definition.ts";
import type { HttpRequest, PlannedRequest, ToolRequest } from "../requests.ts";
import type { Outcome, Target } from "../target.ts";
import { readWebAddress } from "../web-address.ts";
import { withTrueType } from "./file-types.ts";
import { type OpenedFile, openFile, withFileInputsMarked } from "./files.ts";
import type { Integration } from "./integration.ts";
import { type Context, type Method, refuse } from "./method.ts";
import { type Answer, buildHttpRequest, callProvider } from "./provider.ts";

function toCandidate(name: string, method: Method): Candidate {
  const { summary, description = "", money = false, classOf } = method;
  const definition = {
    inputSchema: jsonSchemaOf(method.input, "input"),
    outputFields: classOf ? [] : declaredFields(jsonSchemaOf(method.output, "output"), {}),
    call: { method: name },
    ...(classOf && { classPerCall: true }),
  };
  return { name, route: name, summary, description, class: method.class, money, definition, unsupported: null };
}

/**
 * Replaces each placeholder in a step's body with a value from the previous step's answer. A placeholder holds the
 * write's id, which the caller cannot know in advance, so the caller's text is never mistaken for a placeholder.
 */
const fillPlaceholders = (
  { body, ...request }: HttpRequest,
  marker: string,
  earlier: Answer | undefined,
): HttpRequest => ({
  ...request,
  body: body?.replace(new RegExp(`"\\{\\{${marker} ([\\w.]+)\\}\\}"`, "g"), (_placeholder, path) =>
    JSON.stringify(z.string().parse(valueAt(earlier?.json, path))),
  ),
});

/** Whether the approver saw this file under this very name and type. It is then sent so, whatever its content says. */
const isApprovedAsIs = ({ digest, name, contentType }: OpenedFile, approved: PlannedRequest | undefined) =>
  approved?.plan.files.some((file) => file.digest === digest && file.name === name && file.contentType === contentType);

export function connectorForIntegration(
  integration: Integration,
  name: string,
): Connector<{ method: string }, ToolRequest | PlannedRequest> {
  const { title, methods } = integration;

  function getMethod(name: string): Method {
    const method = Object.hasOwn(methods, name) && methods[name];
    if (method) return method;
    throw new CountersignError("not_enabled", `${title} no longer has the method ${name}. Run Discover again.`);
  }

  /** Converts whatever a method threw into an error that a caller may see. A Zod error means an unexpected answer. */
  function toPublicError(thrown: unknown): CountersignError {
    if (!(thrown instanceof z.ZodError)) return publicError(thrown);
    const at = thrown.issues[0]?.path.join(".") || "its top";
    const message = `${title}'s answer is not as expected, at ${at}. Check the connection's address.`;
    return new CountersignError("upstream_failed", message, { cause: "unreadable" });
  }
  const rethrow = (thrown: unknown) => Promise.reject(toPublicError(thrown));

  const createContext = (target: Target): Context<JsonObject> => ({
    settings: target.config.settings,
    keepFile: target.keepFile,
    async look(request) {
      const http = buildHttpRequest(integration, target, request);
      const result = await callProvider(integration, target, http, { writes: false, responseMb: request.responseMb });
      if ("error" in result) throw result.error;
      return result.answer;
    },
  });

  /** Runs the method's guard, and builds the exact requests of the write with the plan that an approver sees. */
  async function planWrite(asked: ToolRequest, target: Target, marker: string, approved?: PlannedRequest) {
    const { tool, arguments: input } = asked;
    const { plan: makePlan, filesIn } = getMethod(tool);
    if (!makePlan) throw invalidField("class", `is read for ${tool}, and cannot be raised`);
    const opened: OpenedFile[] = [];
    const { steps, ...plan } = await makePlan(input, {
      ...createContext(target),
      marker,
      approved,
      fromEarlier: (path) => `{{${marker} ${path}}}`,
      async openFile(given) {
        const asGiven = await openFile(target.findFile, given);
        const file = isApprovedAsIs(asGiven, approved) ? asGiven : await withTrueType(asGiven);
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
    return { ...last, plan: { ...plan, method: tool, marker, files, earlier: requests } };
  }

  /** Sends the planned steps in order, and stops at the first error. */
  async function write({ plan, ...last }: PlannedRequest, target: Target): Promise<Outcome> {
    const { result, responseMb } = getMethod(plan.method);
    const options = { writes: true, seconds: plan.seconds, responseMb };
    let answer: Answer | undefined;
    for (const step of [...plan.earlier, last]) {
      const request = fillPlaceholders(step, plan.marker, answer);
      const exchanged = await callProvider(integration, target, request, options);
      if ("error" in exchanged)
        return { status: step === last && !exchanged.certain ? "unknown" : "failed", error: exchanged.error };
      answer = exchanged.answer;
    }
    // An unreadable answer may not be the provider's at all, but a proxy's page, so the write's outcome is unknown.
    return Promise.try(() => answer && result?.(answer, { ...createContext(target), ...plan })).then(
      (output) => ({ status: "succeeded", output }),
      (thrown) => ({ status: "unknown", error: toPublicError(thrown) }),
    );
  }

  async function read({ tool, arguments: input }: ToolRequest, target: Target): Promise<Outcome> {
    const notes: string[] = [];
    const output = await getMethod(tool).run?.(input, {
      ...createContext(target),
      cacheKey: () => digestOf([target.key, target.credential]),
      note: (text) => notes.push(text),
    });
    // Redact again, because a method may have decoded data that redaction could not read before, such as a mail's body.
    return { status: "succeeded", output: target.redact.value(output), ...(notes.length > 0 && { notes }) };
  }

  const guards: Guards<ToolRequest, PlannedRequest> = {
    plan: (request, target, writeId) => planWrite(request, target, writeId).catch(rethrow),
    async confirm(request, input, target, writeId) {
      const deadline = secondsFromNow(target.limits.upstreamSeconds);
      const asked = { tool: request.plan.method, arguments: input };
      const planAgain = () => planWrite(asked, target, writeId, request).catch(rethrow);
      // A provider may close an idle connection just as a guard reuses it. A guard only reads, so it can start over.
      const now = await planAgain().catch((error) => (isDropped(error) ? planAgain() : Promise.reject(error)));
      if (digestOf(now) !== digestOf(request)) {
        const message = `The data that this write was checked against has changed at ${title}, so nothing was sent. Ask for approval again to see the write as it would be now.`;
        throw refuse(message, { now: { sentence: now.plan.sentence, facts: now.plan.facts } });
      }
      // After the deadline, the write's lease could run out while the write is being sent.
      if (Date.now() > deadline)
        throw new CountersignError(
          "upstream_failed",
          "The provider was too slow to check the write, so nothing was sent.",
        );
    },
    secondsToSend: ({ plan }, { upstreamSeconds }) =>
      upstreamSeconds + (plan.earlier.length + 1) * Math.max(plan.seconds ?? 0, upstreamSeconds),
    findAtProvider: async ({ plan }, target, since) =>
      getMethod(plan.method)
        .check?.({ ...createContext(target), ...plan, since })
        .catch(rethrow),
    addsUp: (name) => methods[name]?.addsUp === true,
    findFile: async (request, digest) =>
      (await getMethod(request.plan.method).filesIn?.(request))?.find((file) => file.digest === digest)?.bytes,
  };

  return {
    namespace: {
      name,
      manual: `${integration.manual} In code, sourceId in the input picks among several connections.`,
    },
    credentialTypes: integration.oauth ? ["oauth2_authorization_code", "bearer"] : ["bearer"],
    usesHttp: true,
    hasFixedOperations: true,
    provesByAccount: true,
    integration,
    readAddress: (text) => ({ address: readWebAddress(text || integration.address).href.replace(/\/+$/, "") }),
    readSettings: (settings) => parseInput(z.object({ settings: integration.settings }), { settings }).settings,
    discover: async (target) => ({
      title,
      url: null,
      basePath: "",
      served: true,
      complete: true,
      account: await integration.account(createContext(target)).catch(rethrow),
      candidates: Object.entries(methods).map(([name, method]) => toCandidate(name, method)),
      warnings: [],
    }),
    inputSchemaFor: ({ inputSchema }) => withFileInputsMarked(inputSchema),
    classOf: ({ call }, input) => getMethod(call.method).classOf?.(input),
    prepare({ call }, given) {
      const input = asObject(withIntegersAsText(given));
      parseInput(getMethod(call.method).input, input);
      return { tool: call.method, arguments: input };
    },
    guards,
    send: (request, target) =>
      ("plan" in request ? write(request, target) : read(request, target)).catch((thrown) => ({
        status: "failed",
        error: toPublicError(thrown),
      })),
  };
}
