import type { ClientDocumentServices } from "../identity/oauth/client-documents.ts";
import type { NotifierServices } from "../notifications/services.ts";
import type { UnderWay } from "../platform/under-way.ts";
import type { TriggerServices } from "../triggers/services.ts";

/**
 * All the services of a running server, created in app/start.ts. Code below the actions declares only the services that
 * it uses.
 */
export type Services = TriggerServices &
  NotifierServices &
  ClientDocumentServices & {
    /** The work that requests have begun. It goes on even if its caller hangs up. */
    requests: UnderWay;
  };
