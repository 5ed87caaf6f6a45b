import { KEY, newOrganization } from "./organization.ts";
import { describing, json, startSystem } from "./system.ts";

const inJson = (properties, required = []) => ({
  content: { "application/json": { schema: { type: "object", required, properties } } },
});
const parameter = (name, place, schema) => ({ name, in: place, required: place === "path", schema });
const [text, integer] = [{ type: "string" }, { type: "integer" }];

const DESK = describing({
  "/tickets": {
    post: {
      operationId: "createTicket",
      summary: "Create a ticket",
      requestBody: inJson({ title: text, queue: text }, ["title"]),
      responses: { 201: inJson({ number: integer, key: text, owner: { type: "object" }, tags: { type: "array" } }) },
    },
  },
  "/tickets/{number}": { get: { operationId: "getTicket", parameters: [parameter("number", "path", integer)] } },
  "/tickets/{number}/comments": {
    post: {
      operationId: "comment",
      summary: "Add a comment",
      parameters: [parameter("number", "path", { ...integer, minimum: 1 })],
      requestBody: inJson({ text, urgent: { type: "boolean" } }, ["text"]),
    },
  },
  "/boards/{board}/cards": {
    post: {
      operationId: "pin",
      parameters: [
        parameter("board", "path", text),
        parameter("after", "query", text),
        parameter("x-key", "header", text),
      ],
      requestBody: inJson({ tickets: { type: "array", items: integer }, label: text }),
    },
  },
});

/** The code of a ticket with a comment on it. */
export const chain = (title, { ticket = "", comment = "" } = {}) => `{
  const ticket = await api.desk.createTicket({ body: { title: ${JSON.stringify(title)} }, ${ticket} });
  await api.desk.comment({ number: writes.ref(ticket, "number"), body: { text: ${JSON.stringify(`About ${title}`)} }, ${comment} });
}`;

/**
 * An organization whose agent `clerk` holds a help desk that numbers its tickets from 1. `answers` gives, by a ticket's title,
 * a status and a body in place of the usual ones.
 */
export async function withDesk(product) {
  const [org, system] = [await newOrganization(product), await startSystem()];
  const { admin, base } = org;
  const desk = `${base}/connections/desk`;
  const answers = {};
  let last = -1;
  system.files["/openapi.json"] = DESK;
  system.answer = async ({ method, url, body }, response) => {
    if (method !== "POST" || url !== "/tickets") return json(response, 200, { id: "C-1" });
    const usual = { number: ++last, key: `T-${last}`, owner: { id: 7 }, tags: [{ id: 3 }] };
    const [status = 201, answer = usual] = (await answers[JSON.parse(body).title]) ?? [];
    json(response, status, answer);
  };
  const credential = { type: "bearer", token: KEY };
  await admin.post(`${base}/connections`, { name: "desk", kind: "api", address: system.url, credential });
  await admin.post(`${desk}/discover`);
  const enable = (name, input, marks) => admin.post(`${desk}/operations/${name}/enable`, { input, ...marks });
  await enable("getTicket", { number: 1 });
  await org.approve(await enable("createTicket", { body: { title: "Proof" } }, { class: "medium" }));
  await org.approve(await enable("comment", { number: 1, body: { text: "Proof" } }, { class: "low" }));
  await org.approve(await enable("pin", { board: "a" }, { class: "low" }));
  await org.goLive("clerk", ["desk"]);
  const agent = await org.agentToken("clerk");
  system.received.length = 0;

  const decide = async (verdict, writes) => {
    const seen = writes.map(({ writeId, digest }) => ({ writeId, digest }));
    return (await admin.post(`${base}/writes/decide`, { verdict, writes: seen })).results;
  };
  return {
    ...org,
    desk,
    system,
    agent,
    answers,
    run: async (code) => (await agent.request("POST", `${base}/runs`, { code })).body,
    approveAll: (writes) => decide("approved", writes),
    refuseAll: (writes) => decide("refused", writes),
    act: async (write, verb, body) =>
      (await admin.request("POST", `${base}/writes/${write.writeId}/${verb}`, body)).body,
    statusesOf: (writes) => Array.fromAsync(writes, async (write) => (await org.write(write)).status),
    /** The addresses to which the desk was written, in order. */
    sent: () => system.writes().map(({ url }) => url),
  };
}
