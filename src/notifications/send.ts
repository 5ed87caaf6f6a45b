// Prepares one attempt to send a message. Whether the recipient may still get it, and whether it is still true, is
// checked at each attempt.

import { signAddressLink } from "../identity/address-links.ts";
import { getInvitation } from "../identity/invitations.ts";
import { getOrganization } from "../identity/organizations.ts";
import { issueResetSecret } from "../identity/password-resets.ts";
import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { publicError } from "../platform/logger.ts";
import { type Channel, findChannel } from "./channels.ts";
import { dropOutdated, type Event, linkTo } from "./events.ts";
import { asMail, asSlack } from "./layout.ts";
import type { Message, Queued } from "./outbox.ts";
import { post } from "./post.ts";
import { type Attempt, eventsForMember, listMailboxes } from "./recipients.ts";
import type { NotifierServices } from "./services.ts";
import { type Letter, settingsLine, summarize, testLetter } from "./wording.ts";

type Stamp = Pick<Queued, "id" | "createdAt">;
/** A function that sends the message, or undefined if the message is no longer needed. */
type Sending = (() => Promise<void>) | undefined;

type Prepare<Kind> = (services: NotifierServices, stamp: Stamp, message: Message & { kind: Kind }) => Promise<Sending>;

const urlOf = ({ publicUrl }: NotifierServices, organization: string) => `${publicUrl}/orgs/${organization}`;

const iso = (time: number) => new Date(time).toISOString();
const inUtc = (time: number) => `${iso(time).slice(0, 16).replace("T", " ")} UTC`;

export const noMailServer = () =>
  new CountersignError("invalid_state", "This server sends no mail. Its operator can start it with --smtp-url.");

async function mail({ sendMail, outbound, limits }: NotifierServices, id: string, to: string, letter: Letter) {
  if (!sendMail) throw noMailServer();
  await sendMail(outbound.via({ tls: null, proxy: null }), { id, to, ...asMail(letter) }, limits.upstreamSeconds);
}

function webhookBody(services: NotifierServices, type: string, stamp: Stamp, organization: string, events: Event[]) {
  const listed = events.map((event) => {
    const { type, subject, status, writeId, runId } = event;
    const url = linkTo(urlOf(services, organization), event);
    return { type, at: iso(event.at), subject, status, url, ...(writeId && { writeId }), ...(runId && { runId }) };
  });
  return { type, timestamp: iso(stamp.createdAt), data: { organization, events: listed } };
}

const toChannel: Prepare<"channel"> = async (services, stamp, { orgId, channelId, events }) => {
  const channel = await findChannel(services.store.db, orgId, channelId);
  if (!channel) return undefined;
  const { name } = await services.snapshots.current(orgId);
  // A webhook gets every event, even an outdated one, so that its receiver can follow each write from start to end.
  if (channel.kind === "webhook")
    return () => post(services, channel, stamp.id, webhookBody(services, "events", stamp, name, events));
  const news = await dropOutdated(services.store.db, events);
  if (news.length === 0) return undefined;
  return () => post(services, channel, stamp.id, asSlack(summarize(name, urlOf(services, name), news)));
};

const toMember: Prepare<"member"> = async (services, { id }, { orgId, userId, events }) => {
  const [mailbox] = await listMailboxes(services.store.db, orgId, userId);
  if (!mailbox) return undefined;
  const snapshot = await services.snapshots.current(orgId);
  const news = await dropOutdated(services.store.db, eventsForMember(snapshot, userId, mailbox.events, events));
  if (news.length === 0) return undefined;
  const orgUrl = urlOf(services, snapshot.name);
  const { title, lines } = summarize(snapshot.name, orgUrl, news);
  const why = settingsLine(`You get this as a member of ${snapshot.name}, and can choose which mails you get.`, orgUrl);
  return () => mail(services, id, mailbox.email, { title, lines: [...lines, why] });
};

const toInvitee: Prepare<"invitation"> = async (services, { id }, { secret, from }) => {
  const invitation = await getInvitation(services.store.db, secret).catch((error) =>
    error instanceof CountersignError ? undefined : Promise.reject(error),
  );
  if (!invitation) return undefined;
  const { name } = await getOrganization(services.store.db, invitation.orgId);
  const link = { label: `Join ${name}`, url: `${services.publicUrl}/invitation#${secret}` };
  const lines = [
    { text: `${from} invites you to ${name} on Countersign, with the role ${invitation.role}.`, link },
    { text: `The link works once, until ${inUtc(invitation.expiresAt)}.` },
  ];
  return () => mail(services, id, invitation.email, { title: `Join ${name} on Countersign`, lines });
};

const toPasswordReset: Prepare<"password_reset"> = async (services, { id, createdAt }, { email }) => {
  const { passwordResetSeconds } = services.limits;
  // The request is too old: the person is no longer waiting for the link.
  if (createdAt < secondsFromNow(-passwordResetSeconds)) return undefined;
  const expiresAt = secondsFromNow(passwordResetSeconds);
  const secret = await issueResetSecret(services.store.db, email, expiresAt);
  if (!secret) return undefined;
  const link = { label: "Choose a new password", url: `${services.publicUrl}/reset-password#${secret}` };
  const lines = [
    { text: `Someone asked to reset the Countersign password for ${email}.`, link },
    { text: `The link works once, until ${inUtc(expiresAt)}. If it was not you, ignore this mail: nothing changed.` },
  ];
  // Each attempt has a new link, so it needs a new message id, or the mailbox could drop it as a duplicate.
  return () => mail(services, `${id}.${expiresAt}`, email, { title: "Reset your Countersign password", lines });
};

const toAddressOwner: Prepare<"address_link"> = async (services, { id, createdAt }, { email }) => {
  const expiresAt = createdAt + Math.round(services.limits.invitationSeconds * 1000);
  const url = `${services.publicUrl}/confirm-address#${signAddressLink(services.secrets, email, expiresAt)}`;
  const lines = [
    { text: `Confirm that ${email} is the address of your Countersign account.`, link: { label: "Confirm", url } },
    { text: `The link works until ${inUtc(expiresAt)}, and only for someone who is signed in to that account.` },
    { text: "If you have no account, someone made one with your address. Reset its password to lock them out." },
  ];
  return () => mail(services, id, email, { title: "Confirm your address for Countersign", lines });
};

export function prepareSending(services: NotifierServices, stamp: Stamp, message: Message): Promise<Sending> {
  if (message.kind === "channel") return toChannel(services, stamp, message);
  if (message.kind === "member") return toMember(services, stamp, message);
  if (message.kind === "address_link") return toAddressOwner(services, stamp, message);
  return message.kind === "invitation"
    ? toInvitee(services, stamp, message)
    : toPasswordReset(services, stamp, message);
}

/**
 * Sends a test message to a channel or an email address, at once and with no retry. A failure is returned, not thrown.
 */
export async function sendTest(services: NotifierServices, orgName: string, to: Channel | string): Promise<Attempt> {
  const stamp = { id: newId("msg"), createdAt: Date.now() };
  const letter = testLetter(orgName, urlOf(services, orgName));
  const body = ({ kind }: Channel) =>
    kind === "slack" ? asSlack(letter) : webhookBody(services, "test", stamp, orgName, []);
  const sending =
    typeof to === "string" ? mail(services, stamp.id, to, letter) : post(services, to, stamp.id, body(to));
  const error = await sending.then(() => undefined, publicError);
  return { at: new Date().toISOString(), error: error?.message };
}
