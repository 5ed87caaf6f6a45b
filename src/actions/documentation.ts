import { z } from "zod";
import { actorOf } from "../identity/principal.ts";
import { fetchDocumentationPage } from "../kinds/documentation-page.ts";
import { httpUrl } from "../platform/input.ts";
import { publicError } from "../platform/logger.ts";
import { withEveryRouteFilter } from "../upstream/index.ts";
import { ADMINS_AND_TOKENS, orgAction } from "./action.ts";
import { inOrg, wholeNumber } from "./schemas.ts";

const PART_CHARACTERS = 20_000;

export const read = orgAction("POST", "/documentation", "Read a public documentation page as text", ADMINS_AND_TOKENS)
  .input(inOrg.extend({ url: httpUrl, part: wholeNumber.default(1) }))
  .output(z.object({ title: z.string(), text: z.string(), part: z.number(), parts: z.number() }))
  .handler(async ({ context: { services, org, principal }, input: { url, part } }) => {
    const subject = url.replace(/[?#].*/s, "");
    const entry = { orgId: org.id, kind: "call", action: "documentation", actor: actorOf(principal), subject } as const;
    const direct = services.outbound.via({ tls: null, proxy: null });
    const egress = withEveryRouteFilter(await services.snapshots.current(org.id), direct);
    const { title, text } = await fetchDocumentationPage(url, egress, services.limits).catch(async (thrown) => {
      const error = publicError(thrown);
      await services.log({ ...entry, outcome: "failed", detail: { code: error.code, message: error.message } });
      throw error;
    });
    await services.log({ ...entry, outcome: "succeeded" });
    const slice = text.slice((part - 1) * PART_CHARACTERS, part * PART_CHARACTERS).toWellFormed();
    return { title, text: slice, part, parts: Math.ceil(text.length / PART_CHARACTERS) };
  });
