import { CountersignError } from "../../platform/errors.ts";
import { asObject, type JsonObject } from "../../platform/json.ts";
import { megabytes } from "../../platform/limits.ts";
import { withoutLongNumbers } from "../../platform/numbers.ts";
import { tooLarge } from "../../platform/streams.ts";
import type { Listing, Target } from "../connector.ts";
import { fault } from "./protocol/faults.ts";
import { ask, inSession } from "./protocol/sessions.ts";
import { type Use, withDeadline } from "./protocol/wire.ts";
import { candidatesOf, storable } from "./tools/candidates.ts";

/** Gives why the list is not whole, if it is not. A cursor is opaque, so only the cap stops one that never advances. */
async function readPages(use: Use, found: unknown[]): Promise<string | undefined> {
  const { listingPages, descriptionMb } = use.target.limits;
  let params = {};
  let size = 0;
  for (let page = 0; page < listingPages; page++) {
    try {
      const { tools, nextCursor } = await ask(use, { method: "tools/list", params });
      if (!Array.isArray(tools)) throw fault("unreadable", "The server's answer is not a list of tools.");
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
  return `The server still offered more after ${listingPages} pages, the limit (--limit-listing-pages).`;
}

export async function discover(target: Target): Promise<Listing> {
  const use = withDeadline(target);
  const found: unknown[] = [];
  const cutShort = await readPages(use, found);
  const title = await inSession(use, async (session) => session.title).catch(() => "");

  const tools = new Map<string, JsonObject>();
  let nameless = 0;
  for (const tool of found.map((given) => asObject(target.redact.value(withoutLongNumbers(given))))) {
    if (typeof tool.name !== "string" || !tool.name) nameless++;
    else if (!tools.has(tool.name)) tools.set(tool.name, tool);
  }
  const warnings = [
    cutShort && `The listing is incomplete, so nothing was removed. ${target.redact.text(cutShort)}`,
    nameless > 0 && `Tools without a name were left out (${nameless}).`,
    tools.size + nameless < found.length && "Some names were listed more than once, and the first of each was taken.",
  ];
  return {
    title: storable(target.redact.text(title).slice(0, 200)),
    url: null,
    basePath: "",
    served: true,
    complete: !cutShort,
    candidates: await candidatesOf(tools, target.limits),
    warnings: warnings.filter((warning) => typeof warning === "string"),
  };
}
