import { messageOf } from "../../../../platform/errors.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../../../platform/json.ts";
import { type Description, follow, followOrSkip } from "../references.ts";
import type { Entry, Outline } from "./outline.ts";
import { fromSwagger, swaggerServers } from "./swagger.ts";

const METHOD = /^(get|head|post|put|patch|delete|options|trace|query)$/i;

function pathEntries(description: Description, path: string, item: JsonObject): Entry[] {
  const standard = Object.entries(item).filter(([key]) => METHOD.test(key));
  const operations = [
    ...standard.map(([method, node]): [string, unknown] => [method.toUpperCase(), node]),
    ...Object.entries(asObject(item.additionalOperations)),
  ];
  return operations.flatMap(([method, node]): Entry[] => {
    if (!isObject(node)) return [];
    const operation = asObject(follow(description, node));
    const parameters = () =>
      [item, operation]
        .flatMap((owner) => asArray(followOrSkip(description, owner.parameters, "parameter")))
        .map((parameter) => followOrSkip(description, parameter, "parameter"))
        .filter(isObject);
    return [
      {
        method,
        path: path.trim().replace(/^(?!\/|\w+:\/\/)/, "/"),
        id: operation.operationId,
        summary: operation.summary ?? item.summary,
        description: operation.description ?? item.description,
        servers: [operation.servers, item.servers].find((servers) => asArray(servers).length > 0),
        parts: () => fromSwagger(description, operation, parameters()),
      },
    ];
  });
}

/** Lists the operations of an OpenAPI 3 or Swagger 2.0 description. */
export function outlineOpenApi(description: Description): Outline {
  const { root } = description;
  const leftOut: string[] = [];
  function listOrSkip(path: string, node: unknown, list: (item: JsonObject) => Entry[]): Entry[] {
    try {
      return list(asObject(follow(description, node)));
    } catch (error) {
      leftOut.push(`${path} was left out. ${messageOf(error)}`);
      return [];
    }
  }
  const entries = ["paths", "x-ms-paths"].flatMap((section) =>
    listOrSkip(section, root[section], (paths) =>
      Object.entries(paths)
        .filter(([path]) => !path.startsWith("x-"))
        .flatMap(([path, node]) => listOrSkip(path, node, (item) => pathEntries(description, path, item))),
    ),
  );
  return { title: asObject(root.info).title, servers: root.servers ?? swaggerServers(root), entries, leftOut };
}
