// An organization with one built-in connected, all its methods on, and an agent that holds them.
import { onTestFinished } from "vitest";
import { GOOGLE_TOKEN } from "./google.ts";
import { newOrganization } from "./organization.ts";

export async function withBuiltIn(product, connection) {
  const org = await newOrganization(product);
  const at = `${org.base}/connections/provider`;
  await org.admin.post(`${org.base}/connections`, { name: "provider", ...connection });
  const operations = (await org.admin.get(`${at}/operations`)).items.map(({ name }) => name);
  await org.admin.post(`${at}/turn-on`, { operations });
  await org.goLive("clerk", ["provider"]);
  const agent = await org.agentToken("clerk");
  const call = async (method, input = {}) =>
    (await agent.request("POST", `${org.base}/calls`, { operation: `provider.${method}`, input })).body;
  const approve = async (write) => (write.writeId ? (await org.approve(write)).body : write);
  const bytesAt = async (url, headers) => Buffer.from(await (await fetch(url, { headers })).arrayBuffer());
  return {
    ...org,
    call,
    approve,
    act: async (...asked) => approve(await call(...asked)),
    health: async () => (await org.admin.get(at)).health,
    /** A kept file, as its agent fetches it. */
    download: ({ url }) => bytesAt(url, { authorization: `Bearer ${agent.token}` }),
    /** A waiting write's first file, as its approver fetches it. */
    downloadFrom: ({ writeId, request }) =>
      bytesAt(`${product.url}/api/v1${org.base}/writes/${writeId}/files/${request.plan.files[0].digest}`, {
        cookie: org.admin.cookie,
      }),
  };
}

export function withGoogle(product, kind, google) {
  onTestFinished(google.stop);
  return withBuiltIn(product, { kind, address: google.url, credential: { type: "bearer", token: GOOGLE_TOKEN } });
}
