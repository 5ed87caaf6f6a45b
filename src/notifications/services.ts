import type { SendMail } from "../platform/egress/mail.ts";
import type { WriteServices } from "../writes/services.ts";

export interface NotifierServices extends WriteServices {
  /** Undefined unless a mail server is set. */
  sendMail: SendMail | undefined;
}
