// Runs every Gmail method against the stand-in, and checks each request that it made against Google's discovery document.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openFile } from "../../src/kinds/builtins/files.ts";
import { gmail } from "../../src/kinds/builtins/gmail/gmail.ts";
import { UPLOAD_MB } from "../../src/kinds/builtins/google/limits.ts";
import { buildHttpRequest } from "../../src/kinds/builtins/provider.ts";
import { matchRoute } from "../../src/kinds/builtins/routes.ts";
import { megabytes } from "../../src/platform/limits.ts";
import { partOf, startGmail } from "../support/gmail.ts";
import { GOOGLE_TOKEN } from "../support/google.ts";

const methodsIn = ({ methods = {}, resources = {} }) => [
  ...Object.values(methods),
  ...Object.values(resources).flatMap(methodsIn),
];

function faultsOfValue(value, given, schemas, at) {
  const schema = schemas[given.$ref] ?? given;
  const type = Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value;
  if (type !== schema.type) return [`${at} is ${type}, not ${schema.type}`];
  if (type === "array") return value.flatMap((item) => faultsOfValue(item, schema.items, schemas, `${at}[]`));
  if (type === "object")
    return Object.entries(value).flatMap(([name, child]) =>
      schema.properties[name]
        ? faultsOfValue(child, schema.properties[name], schemas, `${at}.${name}`)
        : `${at}.${name} is not described`,
    );
  if (schema.format === "byte" && !/^[\w-]*=*$/.test(value)) return [`${at} is not base64url`];
  return schema.enum && !schema.enum.includes(value) ? [`${at} may not be ${value}`] : [];
}

function faultsOfRequest({ method, path, query, body, media }, description) {
  const pathOf = (each) => (media ? each.mediaUpload?.protocols.simple.path : `/${each.path}`) ?? "";
  const [described] = methodsIn(description)
    .filter(
      (each) => each.httpMethod === method && new RegExp(`^${pathOf(each).replace(/\{\w+\}/g, "[^/]+")}$`).test(path),
    )
    .sort((a, b) => a.parameterOrder.length - b.parameterOrder.length);
  if (!described) return ["is not described"];
  const { parameters, request, scopes, mediaUpload } = described;
  const ofQuery = [...query].flatMap(([name, text]) => {
    const parameter = parameters[name] ?? description.parameters[name];
    if (parameter?.location !== "query") return `${name} is not a query parameter`;
    if (!parameter.repeated && query.getAll(name).length > 1) return `${name} may not be repeated`;
    return faultsOfValue(parameter.type === "string" ? text : JSON.parse(text), parameter, {}, name);
  });
  return [
    ...ofQuery,
    ...(request && body ? faultsOfValue(body, request, description.schemas, "body") : []),
    !request !== !body && (body ? "takes no body" : "needs a body"),
    media && !mediaUpload.protocols.simple.multipart && "takes no multipart upload",
    media && !mediaUpload.accept.includes(media.type.replace(/\/.*/, "/*")) && `does not accept ${media.type}`,
    media && Number(mediaUpload.maxSize) !== megabytes(UPLOAD_MB) && `takes up to ${mediaUpload.maxSize} bytes`,
    !scopes.includes(gmail.oauth.scope) && "is outside the scope that we ask for",
  ].filter(Boolean);
}

/** Gives the names of the methods that it called. */
async function callEveryMethod(mailbox) {
  const config = { address: mailbox.url, settings: {} };
  async function look(request) {
    const { url, method, headers, body, bodyEncoding } = buildHttpRequest(gmail, { config }, request);
    const response = await fetch(url, {
      method,
      body: body && Buffer.from(body, bodyEncoding),
      headers: { ...headers, authorization: `Bearer ${GOOGLE_TOKEN}` },
    });
    if (!response.ok) throw new Error(`The stand-in answered ${method} ${url} with ${response.status}.`);
    return { status: response.status, json: await response.json() };
  }
  const called = new Set();
  async function call(name, input = {}) {
    const { run, plan, result, check } = gmail.methods[name];
    const context = {
      settings: {},
      marker: `wr_${called.add(name).size}`,
      look,
      cacheKey: () => mailbox.url,
      keepFile: async (bytes, contentType) => ({ url: "kept", contentType, size: bytes.length, name: null }),
      openFile: (file) => openFile(undefined, file),
    };
    if (run) return run(input, context);
    const { steps, seen } = await plan(input, context);
    const answers = await Array.fromAsync(steps, look);
    await check({ ...context, seen, since: Date.now() });
    return result(answers.at(-1), { ...context, seen });
  }

  const { id: messageId, threadId } = mailbox.receive({ parts: [partOf("application/pdf", "%PDF", "a.pdf")] });
  const small = { to: "ada@acme.example", body: "Grüße???>>>", attachments: [{ base64: "/+/+", filename: "a.bin" }] };
  await call("getProfile");
  await call("search", { query: "Invoice", labelIds: ["INBOX", "UNREAD"], includeSpamTrash: true, pageToken: "0" });
  await call("search");
  await call("getMessage", { messageId });
  await call("getThread", { threadId });
  await call("getAttachment", { messageId, partId: "0" });
  await call("listLabels");
  await call("createLabel", { name: "Paid" });
  for (const mail of [small, { ...small, attachments: [{ base64: "/+/+".repeat(300_000) }] }]) {
    await call("send", { ...mail, subject: "Hello" });
    await call("reply", { ...mail, messageId, replyAll: true });
    const { draftId } = await call("createDraft", { ...mail, replyToMessageId: messageId });
    await call("listDrafts", { query: "Invoice", pageToken: "0" });
    await call("getDraft", { draftId });
    await call("updateDraft", { ...mail, draftId });
    await call("sendDraft", { draftId });
  }
  for (const target of [{ messageId }, { threadId }]) {
    await call("modifyLabels", { ...target, add: ["Paid"], remove: ["UNREAD"] });
    for (const name of ["archive", "trash", "untrash"]) await call(name, target);
  }
  return called;
}

/** Whatever sends, deletes or changes a setting must have a row in the route table, in each of its spellings. */
function faultsOfRoutes(description) {
  const mustBeKnown = ({ id, httpMethod }) =>
    httpMethod !== "GET" && /\.(send|delete|batchDelete)$|\.settings\.(?!updateLanguage)/.test(id);
  return methodsIn(description)
    .filter(mustBeKnown)
    .flatMap(({ httpMethod: method, path, mediaUpload }) =>
      [path, ...Object.values(mediaUpload?.protocols ?? {}).map((protocol) => protocol.path)]
        .filter((spelling) => !matchRoute(gmail.routes, { method, url: new URL(spelling, description.rootUrl).href }))
        .map((spelling) => `${method} ${spelling}: is missing from the route table`),
    );
}

export async function checkGmail(folder) {
  const description = JSON.parse(readFileSync(join(folder, "gmail.v1.json"), "utf8"));
  const mailbox = await startGmail();
  const called = await callEveryMethod(mailbox).finally(mailbox.stop);
  const faults = [
    ...Object.keys(gmail.methods).flatMap((name) => (called.has(name) ? [] : `${name}: was not checked`)),
    ...mailbox.received.flatMap((request) =>
      faultsOfRequest(request, description).map((fault) => `${request.method} ${request.path}: ${fault}`),
    ),
    ...faultsOfRoutes(description),
  ];
  console.log([`Gmail: ${mailbox.received.length} requests checked.`, ...faults].join("\n  FAULT: "));
  return { requests: mailbox.received.length, faults: faults.length };
}
