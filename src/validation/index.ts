export { callerSchemaOf, inputSchemaAt, schemaUnderTerms } from "./caller-schema.ts";
export { type GivenInput, NEXT_PAGE, splitInput } from "./control-inputs.ts";
export { checkInput } from "./input.ts";
export { compileNarrowing } from "./narrowing.ts";
export { findCaseMismatch } from "./other-case.ts";
export { type Findings, findTermFaults } from "./term-faults/term-faults.ts";
