import type { Channel } from "../../notifications/channels.ts";
import type { Attempt } from "../../notifications/recipients.ts";
import { sendTest } from "../../notifications/send.ts";
import { newId } from "../../platform/ids.ts";
import { publicError } from "../../platform/logger.ts";
import type { OrgContext } from "../change.ts";

/** A test that fails is an answer, and not an error. */
export async function tryOut({ services, org }: OrgContext, to: Channel | string): Promise<Attempt> {
  const stamp = { id: newId("msg"), createdAt: Date.now() };
  const error = await sendTest(services, stamp, org.name, to).then(() => undefined, publicError);
  return { at: new Date().toISOString(), error: error?.message };
}
