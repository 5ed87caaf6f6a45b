// What an agent pays before its first call, with 30 operations of a real Gitea.
import { expect, test } from "vitest";
import { callTool, mcpClient } from "../support/mcp.ts";
import { sharedProduct } from "../support/product.ts";
import { faultsOfTools } from "../support/tool-rules.ts";
import { connect, startGitea } from "./gitea.ts";
import { enableMaintainerOperations, MAINTAINER_OPERATIONS, REPOSITORY } from "./maintainer.ts";

const product = sharedProduct("sqlite");

const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));

/** Every field of the input and of its body that is required, or has a plain value and is not deprecated. */
function* neededFields(schema, defs, signature, path = []) {
  const resolve = (part) => defs[part.$ref?.split("/").at(-1)] ?? part;
  const { properties = {}, required = [] } = resolve(schema);
  for (const [key, part] of Object.entries(properties)) {
    const field = resolve(part);
    const isDeprecated = signature.includes(`/** deprecated */ ${key}?:`);
    if (key === "body" && path.length === 0) yield* neededFields(field, defs, signature, [key]);
    else if (required.includes(key) || !(field.properties || isDeprecated || key === "_nextPage"))
      yield { path: [...path, key.replaceAll("-", "_")], field, isRequired: required.includes(key) };
  }
}

test("30 operations are listed in under 15 KB with their fields, and guide names them all in under 4 KB", async () => {
  const gitea = await startGitea();
  const { org, connection } = await connect(product, gitea);
  await enableMaintainerOperations(gitea, org, connection);
  await org.goLive("maintainer", ["gitea"]);
  const client = await mcpClient(product, (await org.agentToken("maintainer")).token);

  const [list, guide] = [await client.listTools(), await callTool(client, "guide")];
  console.log(`tools/list has ${bytesOf(list)} bytes, and guide ${bytesOf(guide)}.`);
  expect(MAINTAINER_OPERATIONS).toHaveLength(30);
  expect(bytesOf(list)).toBeLessThan(15_000);
  expect(bytesOf(guide)).toBeLessThan(4000);
  expect(faultsOfTools(list.tools)).toEqual([]);
  const [{ reads, writes }] = guide.namespaces;
  expect([...reads, ...writes].toSorted()).toEqual(MAINTAINER_OPERATIONS.toSorted());

  const found = await callTool(client, "guide", { search: "close an issue" });
  expect(found.signatures).toMatch(/^api.gitea.issueEditIssue\(input: .* state\?: string/m);
  for (const { call } of found.operations) expect(found.signatures).toContain(call);
  expect(found.signatures).not.toContain("issueEditMilestone(");
  expect(found.signatures).toContain('// "not yet seen": ');
  expect(found.operations.length).toBeLessThan(8);
  expect(found.operations[0]).not.toHaveProperty("money");
  expect(bytesOf(found)).toBeLessThan(5000);

  const toolOf = (operation) => list.tools.find(({ name }) => name === `gitea__${operation}`);
  for (const operation of MAINTAINER_OPERATIONS) {
    const { name, inputSchema } = toolOf(operation);
    const { inputSchema: real, signatures } = await callTool(client, "guide", { explain: name });
    for (const { path, field, isRequired } of neededFields(real, real.$defs ?? {}, signatures)) {
      const parent = path.length > 1 ? inputSchema.properties.body : inputSchema;
      const shown = parent.properties?.[path.at(-1)];
      const type = shown?.anyOf ? field.type : shown?.type;
      expect([type, shown?.enum, parent.required?.includes(path.at(-1)) ?? false], `${name} ${path}`).toEqual([
        field.type,
        field.enum,
        isRequired,
      ]);
    }
  }
  expect(toolOf("repoCreateFile")).toMatchObject({
    description: expect.stringContaining("See guide."),
    inputSchema: {
      properties: { body: { properties: { content: { description: expect.stringContaining("base64") } } } },
    },
  });
  expect(toolOf("repoGetContents").description).toContain("of an entry in a repository");
  expect(toolOf("repoGetRawFile").description).toContain("Gives text or a file.");
  expect(toolOf("issueAddLabel").inputSchema.properties.body.properties.labels.description).toContain("label names");
  const releases = (input) => callTool(client, "gitea__repoListReleases", { ...REPOSITORY, ...input });
  expect((await releases({ pre_release: false })).output).toHaveLength(1);
  expect((await releases({ pre_release: true })).output).toEqual([]);
});
