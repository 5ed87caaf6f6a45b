export { checkOperationInput, encodableBodyOf } from "./body-check.ts";
export { callerSchemaOf, inputSchemaAt, schemaUnderTerms } from "./caller-schema.ts";
export { type GivenInput, NEXT_PAGE, splitInput } from "./control-inputs.ts";
export { checkInput, whyInputIsInvalid } from "./input.ts";
export { compileNarrowing } from "./narrowing.ts";
export { findCaseMismatch } from "./other-case.ts";
export { allowingPlaceholders, holdsPlaceholder, placeholderFor, typesAt } from "./placeholders.ts";
export { findEvasion } from "./relaxed-terms.ts";
export { type Findings, findRelaxedTermFaults, findTermFaults } from "./term-faults/term-faults.ts";
