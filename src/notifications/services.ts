import type { Snapshots } from "../catalog/snapshot.ts";
import type { SendMail } from "../platform/egress/mail.ts";
import type { UpstreamServices } from "../upstream/index.ts";

/** The services needed to queue and deliver notifications. */
export interface NotifierServices extends Omit<UpstreamServices, "log"> {
  snapshots: Snapshots;
  /** Undefined if no mail server is set. */
  sendMail: SendMail | undefined;
}
