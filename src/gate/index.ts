export { callOrThrow, makeCall } from "./call.ts";
export { type Admitted, admitFunction } from "./function-call.ts";
export type { PreparedWrite } from "./types.ts";
