import { invalidField } from "../../platform/errors.ts";
import { parseInput } from "../../platform/input.ts";
import { publicError } from "../../platform/logger.ts";
import type { Connector } from "../connector.ts";
import type { ToolRequest } from "../requests.ts";
import type { Target } from "../target.ts";
import { deleteAllDocuments, readPart } from "./documents.ts";
import { candidates, documentInput, type KnowledgeCall, searchInput } from "./operations.ts";
import { closeIndexer } from "./search/indexing.ts";
import { search } from "./search/search.ts";
import { deleteUnusedSegments } from "./search/storage.ts";

async function runTool(request: ToolRequest, { db, connectionId }: Target) {
  if (request.tool === "search") {
    const { query, limit } = parseInput(searchInput, request.arguments);
    return { passages: await search(db, connectionId, query, limit) };
  }
  const { document, part } = parseInput(documentInput, request.arguments);
  const found = await readPart(db, connectionId, { name: document.normalize() }, part);
  const { name, title, unreadPages, warnings, tableHeader, text, parts } = found;
  return { document: name, title, unreadPages, warnings, tableHeader, text, part, parts };
}

/** The connector for knowledge bases: documents in Countersign's own store, which agents search and read. */
export const knowledge: Connector<KnowledgeCall, ToolRequest> = {
  namespace: {
    name: "kb",
    manual: "Knowledge bases. search gives ranked passages with their source, and getDocument the text.",
  },
  credentialTypes: [],
  isInternal: true,
  hasFixedOperations: true,
  hasDocuments: true,
  readAddress(address) {
    if (address) throw invalidField("address", "is not for a knowledge base. Leave it out");
    return { address };
  },
  discover: async () => ({
    title: "Knowledge base",
    url: null,
    basePath: "",
    served: true,
    complete: true,
    candidates,
    warnings: [],
  }),
  prepare: ({ call }, input) => ({ tool: call.tool, arguments: input }),
  send: (request, target) =>
    runTool(request, target).then(
      (output) => ({ status: "succeeded", output }),
      (error) => ({ status: "failed", error: publicError(error) }),
    ),
  erase: deleteAllDocuments,
  finishErasing: deleteUnusedSegments,
  close: closeIndexer,
};
