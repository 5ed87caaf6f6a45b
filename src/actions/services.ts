import type { NotifierServices } from "../notifications/services.ts";
import type { RunServices } from "../runs/services.ts";

/** Every service of a running server, made in app/start.ts. An action passes each owner only what that owner's type asks for. */
export type Services = RunServices & NotifierServices;
