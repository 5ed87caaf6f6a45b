/** The input fields that the gate itself consumes. A system's parameter with one of these names must be renamed. */
export const GATE_INPUTS = ["operationId", "_nextPage"];
