import { CountersignError } from "../../platform/errors.ts";
import { asObject, type JsonObject } from "../../platform/json.ts";
import { megabytes } from "../../platform/limits.ts";
import { withoutLongNumbers } from "../../platform/numbers.ts";
import { tooLarge } from "../../platform/streams.ts";
import { upstreamError } from "../api/diagnosis.ts";
import type { Listing } from "../definition.ts";
import type { Target } from "../target.ts";
import { sendRpc, withSession } from "./protocol/sessions.ts";
import { type Call, withDeadline } from "./protocol/wire.ts";
import { storable, toolCandidates } from "./tools/candidates.ts";

/**
 * Adds every page of tools to `found`. Returns the reason if the list is incomplete. Cursors are opaque, so only the
 * page limit stops a cursor that never advances.
 */
async function readPages(call: Call, found: unknown[]): Promise<string | undefined> {
  const { listingPages, descriptionMb } = call.target.limits;
  let params = {};
  let size = 0;
  for (let page = 0; page < listingPages; page++) {
    try {
      const { tools, nextCursor } = await sendRpc(call, { method: "tools/list", params });
      if (!Array.isArray(tools)) throw upstreamError("unreadable", "The server's answer is not a list of tools.");
      size += JSON.stringify(tools).length;
      if (size > megabytes(descriptionMb)) throw tooLarge("The list of tools", descriptionMb);
      for (const tool of tools) found.push(tool);
      if (typeof nextCursor !== "string") return undefined;
      params = { cursor: nextCursor };
    } catch (error) {
      if (page === 0 || !(error instanceof CountersignError) || error.data.cause === "wrong_credential") throw error;
      return `Page ${page + 1} could not be read. ${error.message}`;
    }
  }
  return `The server still offered more tools after ${listingPages} pages, the limit (--limit-listing-pages).`;
}

/** Lists the server's tools as candidates. */
export async function discover(target: Target): Promise<Listing> {
  const call = withDeadline(target);
  const found: unknown[] = [];
  const incompleteReason = await readPages(call, found);
  const title = await withSession(call, async (session) => session.title).catch(() => "");

  const tools = new Map<string, JsonObject>();
  let nameless = 0;
  for (const tool of found.map((raw) => asObject(target.redact.value(withoutLongNumbers(raw))))) {
    if (typeof tool.name !== "string" || !tool.name) nameless++;
    else if (!tools.has(tool.name)) tools.set(tool.name, tool);
  }
  const warnings = [
    incompleteReason && `The listing is incomplete, so nothing was removed. ${target.redact.text(incompleteReason)}`,
    nameless > 0 && `Tools without a name were left out (${nameless}).`,
    tools.size + nameless < found.length && "Some names were listed more than once. The first of each was used.",
  ];
  return {
    title: storable(target.redact.text(title).slice(0, 200)),
    url: null,
    basePath: "",
    served: true,
    complete: !incompleteReason,
    candidates: await toolCandidates(tools, target.limits),
    warnings: warnings.filter((warning) => typeof warning === "string"),
  };
}
