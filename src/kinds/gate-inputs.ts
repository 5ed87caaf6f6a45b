/** The gate takes these from every input, so a system's own input of such a name needs another. */
export const GATE_INPUTS = ["operationId", "_nextPage"];
