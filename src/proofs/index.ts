export { provedAnswerKind } from "./answer-kind.ts";
export { recordEvidence, recordPreparedWrites, recordReadAsEvidence } from "./evidence.ts";
