export { callOrThrow, makeCall } from "./call.ts";
export { type Admitted, admitFunction, type BegunCall } from "./function-call.ts";
export type { PreparedWrite } from "./types.ts";
