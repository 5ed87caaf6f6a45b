import { z } from "zod";
import { placeOf, purposeSchema } from "../access/index.ts";
import { environmentSchema } from "../catalog/endpoints.ts";
import { grantKey } from "../catalog/grants.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import { actorSchema } from "../identity/principal.ts";
import { classSchema } from "../kinds/definition.ts";
import { keptFile } from "../kinds/files/handles.ts";
import { listedFileSchema } from "../kinds/files/input.ts";
import { planOf, preparedRequestSchema } from "../kinds/requests.ts";
import type { Secrets } from "../platform/secrets.ts";
import { currentMarks, isDelayed } from "./policy.ts";
import { sentenceFrom } from "./sentence.ts";
import { resultOf, withFullErrors } from "./store/attempts.ts";
import { openShownContents } from "./store/contents.ts";
import {
  attemptSchema,
  decisionSchema,
  errorSchema,
  type ShownContents,
  type Status,
  signatureSchema,
  statusSchema,
  type Write,
  type WriteContents,
} from "./write.ts";

/** A receipt is a write as its caller and its approvers see it. */
export const receiptSchema = z.object({
  writeId: z.string(),
  status: statusSchema,
  message: z.string().describe("What this status means, and what to do next"),
  approvalUrl: z.string(),
  digest: z.string().describe("A digest of the request, its target and its references. An approval must name it."),
  operation: z.string(),
  summary: z.string(),
  sentence: z.string().optional().describe("What the write does, from a built-in's checks or an Admin's template"),
  class: classSchema,
  money: z.boolean(),
  purpose: purposeSchema,
  environment: environmentSchema,
  address: z.string(),
  requestedBy: actorSchema,
  runId: z.string().nullable(),
  stage: z.string().optional(),
  function: z.string().optional().describe("The function that made the call"),
  operationId: z.string().nullable(),
  input: z.record(z.string(), z.unknown()).optional(),
  request: preparedRequestSchema.optional().describe("Exactly what is sent, except for the credential"),
  files: z
    .array(listedFileSchema.extend({ at: z.string().describe("Its place in input") }))
    .optional()
    .describe("The files in input. A built-in lists all that it sends in request.plan.files instead."),
  references: z
    .array(
      z.object({
        at: z.string().describe("The place in input, which holds a placeholder until the value is known"),
        writeId: z.string().describe("The earlier write whose output has the value"),
        path: z.string().describe("The field of that output"),
        step: z.number().optional().describe("That write's number in the run's plan"),
        value: z.unknown().optional().describe("The value, once this write has been filled in"),
      }),
    )
    .optional(),
  erasedAt: z.iso.datetime().optional().describe("When its input, request, sentence and output were erased"),
  abridged: z
    .literal(true)
    .optional()
    .describe("A long text or list in input or request is cut. GET /writes/{id} has it whole."),
  onlyFilesAbridged: z.literal(true).optional().describe("Nothing is cut from input but the bytes of its files"),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime().optional(),
  decision: decisionSchema.optional(),
  settlement: signatureSchema.optional(),
  attempts: z.array(attemptSchema).optional().describe("Every attempt to send it, oldest first"),
  rowCount: z.number().optional().describe("How many rows a database's write changed"),
  output: z.unknown().optional(),
  headers: z
    .record(z.string(), z.string())
    .optional()
    .describe("The response headers that a next call needs, such as location, and those that the description declares"),
  file: keptFile.optional().describe("The handle of a download, whatever its type"),
  content: z
    .array(z.record(z.string(), z.unknown()))
    .optional()
    .describe("The content blocks that an MCP server sent beside its structured output"),
  notes: z.array(z.string()).optional().describe("Notes on the output, such as that it was altered"),
  redacted: z.array(z.string()).optional().describe("Where in the output an echoed credential was replaced"),
  error: errorSchema.optional(),
  reason: z.string().optional().describe("Why the write has this status. The reason for a decision is in decision."),
});
export type Receipt = z.infer<typeof receiptSchema>;

const messages: Record<Status, string> = {
  pending: "Nothing has been sent. A person decides at approvalUrl. Do not repeat the call: look the write up later.",
  approved: "It was approved, and is about to be sent.",
  sending: "It is being sent.",
  sent: "It was sent, and the system accepted it.",
  failed: "The write failed, and had no effect. See error for the cause.",
  unknown: "It may or may not have taken effect. Do not repeat it: a person checks in the system and settles it.",
  refused: "A person refused it, and nothing was sent. Their reason, if they gave one, is in decision.",
  expired: "Nobody decided in time, and nothing was sent.",
  revoked: "A person withdrew it, and nothing was sent.",
  cancelled: "The write was cancelled, and nothing was sent.",
};

const ERASED = "Its contents were erased, as the organization's settings ask.";

const DELAYED =
  "A policy approved it. It is sent after the delay, unless a person revokes it at approvalUrl. Do not repeat the call.";

/** Explains the write's status. If the outcome is not known from the system's own answer, it says how it is known. */
function messageOf(write: Write): string {
  const { status, settlement, attempts, statusReason } = write;
  if (status === "approved" && isDelayed(write)) return DELAYED;
  if (settlement) {
    const finding = status === "sent" ? "took effect" : "had no effect";
    return `Countersign could not tell its outcome. ${settlement.name} settled it: it ${finding}.`;
  }
  if (status === "sent" && statusReason) return "It took effect.";
  const rowCount = attempts.at(-1)?.rowCount;
  if (status === "sent" && rowCount === 0) return "The statement ran, but it changed no row.";
  if (status === "sent" && rowCount)
    return `The statement ran, and changed ${rowCount} ${rowCount === 1 ? "row" : "rows"}.`;
  const isAfterAttempt = attempts.length > 0 && !["sending", "sent", "failed", "unknown"].includes(status);
  const message = status === "cancelled" && statusReason ? `${messages[status]} ${statusReason}` : messages[status];
  return isAfterAttempt ? `An earlier attempt to send it failed: see attempts. Since then: ${message}` : message;
}

function contentsToShow(write: Write, snapshot: Snapshot, secrets: Secrets, whole?: WriteContents) {
  if (write.erasedAt !== null) return { erasedAt: new Date(write.erasedAt).toISOString() };
  const { input, request, references: stored, files, cut }: ShownContents = whole ?? openShownContents(secrets, write);
  const operation = snapshot.enabled.get(
    grantKey({ connectionId: write.connectionId, operation: write.operationName }),
  );
  const references = stored?.map(({ at, writeId, path, step, value }) => ({
    at: placeOf({ at }),
    writeId,
    path,
    step,
    value,
  }));
  // The template may name a value that was left out.
  const template = cut !== "values" && operation?.version === write.target.operationVersion && operation.sentence;
  return {
    sentence: planOf(request)?.sentence ?? (template ? sentenceFrom(template, input, references) : undefined),
    input,
    request,
    ...(files?.length && !planOf(request) && { files: files.map((file) => ({ ...file, at: placeOf(file) })) }),
    ...(references && { references }),
    ...(cut && { abridged: true as const }),
    ...(cut === "files" && { onlyFilesAbridged: true as const }),
  };
}

/** A large input or request is cut short, unless the `whole` contents are given. */
export function receiptOf(
  write: Write,
  snapshot: Snapshot,
  { secrets, publicUrl }: { secrets: Secrets; publicUrl: string },
  whole?: WriteContents,
): Receipt {
  const { id, status, digest, summary, caller, runId, operationId, deadline, attempts } = write;
  const result = resultOf(secrets, write);
  const { output, headers, file, content, notes, redacted } = result;
  const grant = { connectionId: write.connectionId, operation: write.operationName };
  // Whoever decides must see a money mark that was set while the write waited.
  const { class: writeClass, money } = status === "pending" ? currentMarks(snapshot, write) : write;
  return {
    writeId: id,
    status,
    message: write.erasedAt === null ? messageOf(write) : `${messageOf(write)} ${ERASED}`,
    approvalUrl: `${publicUrl}/orgs/${snapshot.name}/approvals/${id}`,
    digest,
    operation: referenceOf(snapshot, grant),
    summary,
    class: writeClass,
    money,
    purpose: caller.purpose,
    environment: caller.environment ?? "live",
    address: write.target.address,
    requestedBy: actorSchema.parse(caller.actor),
    runId,
    stage: caller.stage?.name,
    function: caller.functions?.at(-1)?.name,
    operationId,
    ...contentsToShow(write, snapshot, secrets, whole),
    createdAt: new Date(write.createdAt).toISOString(),
    ...(status === "pending" && deadline && { expiresAt: new Date(deadline).toISOString() }),
    ...(write.decision && { decision: write.decision }),
    ...(write.settlement && { settlement: write.settlement }),
    ...(write.statusReason && { reason: write.statusReason }),
    ...(attempts.length > 0 && { attempts: withFullErrors(attempts, result), rowCount: attempts.at(-1)?.rowCount }),
    ...("output" in result && { output, headers, file, content, notes, redacted }),
    ...(result.error && { error: result.error }),
  };
}
