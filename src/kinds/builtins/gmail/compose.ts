// Turns an input into the bytes of a mail. The same input always gives the same bytes, and no value can inject a
// header.
import { z } from "zod";
import { CountersignError, invalidInput } from "../../../platform/errors.ts";
import { text } from "../../../platform/input.ts";
import { megabytes } from "../../../platform/limits.ts";
import { ANY_BYTES } from "../../files/inline.ts";
import { fileInput } from "../files.ts";
import { ATTACHMENTS, BODY_LENGTH, RECIPIENTS, SUBJECT_LENGTH } from "../google/limits.ts";
import type { Planning } from "../method.ts";
import { withMarker } from "./mark.ts";
import { type Mailbox, parseMailboxes } from "./message.ts";

const recipient = text(500).regex(/^[^\r\n]*$/, "must not hold a line break");
export const recipients = z
  .union([recipient, z.array(recipient).max(RECIPIENTS)])
  .describe("Each as ada@acme.example, or Ada <ada@acme.example>");
export const subject = text(SUBJECT_LENGTH);

export const content = z.strictObject({
  to: recipients.optional(),
  cc: recipients.optional(),
  bcc: recipients.optional(),
  body: text(BODY_LENGTH).optional().describe("Plain text"),
  html: text(BODY_LENGTH).optional().describe("Its approver is shown the source"),
  attachments: z.array(fileInput).max(ATTACHMENTS.count).default([]),
});

/** The fields that a mail takes from the message that it answers or replaces, unless the input overrides them. */
export interface Inherited {
  threadId?: string | undefined;
  inReplyTo?: string | undefined;
  references?: string[];
  subject?: string;
  from?: Mailbox | null;
  replyTo?: Mailbox[];
  to?: Mailbox[];
  cc?: Mailbox[];
  bcc?: Mailbox[];
}

const ADDRESS = /^[\p{L}\p{N}!#$%&'*+/=?^_`{|}~.-]+@[\p{L}\p{N}-]+(\.[\p{L}\p{N}-]+)+$/u;
export const isAddress = ({ address }: Mailbox) => ADDRESS.test(address);

async function parseRecipients(path: string, given: string | string[] | undefined): Promise<Mailbox[] | undefined> {
  if (given === undefined) return undefined;
  const lists = await Array.fromAsync([given].flat(), async (each) => {
    const found = await parseMailboxes([each]);
    // If two addresses have no comma between them, the parser takes the first for a display name.
    const isValid = (one: Mailbox) => isAddress(one) && (!one.name || each.includes(`<${one.address}>`));
    if (found.length > 0 && found.every(isValid)) return found;
    throw invalidInput([{ path, message: 'must be addresses, such as ada@acme.example or "Ada" <ada@acme.example>' }]);
  });
  return lists.flat();
}

async function openAttachments(files: z.infer<typeof fileInput>[], { openFile }: Planning<unknown>) {
  const { detectMimeType } = await import("nodemailer/lib/mime-funcs");
  let total = 0;
  return Array.fromAsync(files, async (file) => {
    const { name, contentType, bytes } = await openFile(file);
    total += bytes.length;
    if (total > megabytes(ATTACHMENTS.mb))
      throw new CountersignError("limit_exceeded", `Gmail allows ${ATTACHMENTS.mb} MB of attachments. Send fewer.`);
    const type = contentType === ANY_BYTES ? detectMimeType(name) : contentType;
    // Attachments of these types would be sent unencoded, as further parts of the mail itself.
    const isMail = /^(multipart|message)\//i.test(type);
    return { filename: name, content: bytes, contentType: isMail ? ANY_BYTES : type };
  });
}

/** Builds a mail from the input and the inherited fields, with the write's marker in a header. */
export async function compose(
  input: z.infer<typeof content> & { subject?: string | undefined },
  inherited: Inherited,
  context: Planning<unknown>,
): Promise<Buffer> {
  const { default: MailComposer } = await import("nodemailer/lib/mail-composer");
  const { encodeWord } = await import("nodemailer/lib/mime-funcs");
  const line = (input.subject ?? inherited.subject ?? "").replace(/[\r\n\u0085\u2028\u2029]+/g, " ");
  const mail = new MailComposer({
    from: inherited.from ?? undefined,
    replyTo: inherited.replyTo,
    to: (await parseRecipients("to", input.to)) ?? inherited.to,
    cc: (await parseRecipients("cc", input.cc)) ?? inherited.cc,
    bcc: (await parseRecipients("bcc", input.bcc)) ?? inherited.bcc,
    // Text that looks like a MIME encoded word is encoded again, or the recipient's mail client would decode it.
    subject: line.includes("=?") ? encodeWord(line, "B", 52) : line,
    inReplyTo: inherited.inReplyTo,
    references: inherited.references,
    text: input.body,
    html: input.html,
    attachments: await openAttachments(input.attachments, context),
    baseBoundary: context.marker,
    newline: "windows",
  }).compile();
  // Gmail reads the recipients from the headers. It writes the Message-ID itself, and also From if that is missing.
  mail.keepBcc = true;
  mail.setHeader("Message-ID", { prepared: true, value: "" });
  return withMarker(await mail.build(), context.marker);
}
