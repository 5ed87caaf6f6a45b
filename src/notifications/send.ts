// One attempt at one message. Who may hear of it, and whether it still holds, are asked now and not when it was queued.

import { addressSecret } from "../identity/address-links.ts";
import { getInvitation } from "../identity/invitations.ts";
import { getOrganization } from "../identity/organizations.ts";
import { issueResetSecret } from "../identity/password-resets.ts";
import { CountersignError } from "../platform/errors.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { type Channel, findChannel } from "./channels.ts";
import { type Event, linkTo, stillTrue } from "./events.ts";
import { asMail, asSlack } from "./layout.ts";
import type { Message, Queued } from "./outbox.ts";
import { post } from "./post.ts";
import { eventsFor, listMailboxes } from "./recipients.ts";
import type { NotifierServices } from "./services.ts";
import { type Letter, settingsLine, summaryOf, testLetter } from "./wording.ts";

type Stamp = Pick<Queued, "id" | "createdAt">;
type Of<Kind> = Extract<Message, { kind: Kind }>;
/** Sends it. There is none for a message that has nothing left to say. */
type Sending = (() => Promise<void>) | undefined;

const urlOf = ({ publicUrl }: NotifierServices, organization: string) => `${publicUrl}/orgs/${organization}`;

const iso = (time: number) => new Date(time).toISOString();
const inUtc = (time: number) => `${iso(time).slice(0, 16).replace("T", " ")} UTC`;

export const noMailServer = () =>
  new CountersignError("invalid_state", "This server sends no mail. Whoever runs it can start it with --smtp-url.");

async function mail(
  { sendMail, outbound, limits }: NotifierServices,
  id: string,
  to: string,
  letter: Letter,
): Promise<void> {
  if (!sendMail) throw noMailServer();
  await sendMail(outbound.via({ tls: null, proxy: null }), { id, to, ...asMail(letter) }, limits.upstreamSeconds);
}

function webhookBody(
  services: NotifierServices,
  type: string,
  { createdAt }: Stamp,
  organization: string,
  events: Event[],
) {
  const listed = events.map((event) => {
    const { type, subject, status, writeId, runId } = event;
    const url = linkTo(urlOf(services, organization), event);
    return { type, at: iso(event.at), subject, status, url, ...(writeId && { writeId }), ...(runId && { runId }) };
  });
  return { type, timestamp: iso(createdAt), data: { organization, events: listed } };
}

async function toChannel(
  services: NotifierServices,
  stamp: Stamp,
  { orgId, channelId, events }: Of<"channel">,
): Promise<Sending> {
  const channel = await findChannel(services.store.db, orgId, channelId);
  if (!channel) return undefined;
  const { name } = await services.snapshots.current(orgId);
  // A program is told everything, so that it can follow each write from start to end.
  if (channel.kind === "webhook")
    return () => post(services, channel, stamp.id, webhookBody(services, "events", stamp, name, events));
  const news = await stillTrue(services.store.db, events);
  if (news.length === 0) return undefined;
  return () => post(services, channel, stamp.id, asSlack(summaryOf(name, urlOf(services, name), news)));
}

async function toMember(
  services: NotifierServices,
  { id }: Stamp,
  { orgId, userId, events }: Of<"member">,
): Promise<Sending> {
  const [mailbox] = await listMailboxes(services.store.db, orgId, userId);
  if (!mailbox) return undefined;
  const snapshot = await services.snapshots.current(orgId);
  const news = await stillTrue(services.store.db, eventsFor(snapshot, userId, mailbox.events, events));
  if (news.length === 0) return undefined;
  const orgUrl = urlOf(services, snapshot.name);
  const { title, lines } = summaryOf(snapshot.name, orgUrl, news);
  const why = settingsLine(`You get this as a member of ${snapshot.name}, and can choose which mails you get.`, orgUrl);
  return () => mail(services, id, mailbox.email, { title, lines: [...lines, why] });
}

async function toInvitee(
  services: NotifierServices,
  { id }: Stamp,
  { secret, from }: Of<"invitation">,
): Promise<Sending> {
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
}

async function toForgetful(
  services: NotifierServices,
  { id, createdAt }: Stamp,
  { email }: Of<"password_reset">,
): Promise<Sending> {
  const { passwordResetSeconds } = services.limits;
  // Whoever asked has stopped waiting.
  if (createdAt < secondsFromNow(-passwordResetSeconds)) return undefined;
  const expiresAt = secondsFromNow(passwordResetSeconds);
  const secret = await issueResetSecret(services.store.db, email, expiresAt);
  if (!secret) return undefined;
  const link = { label: "Choose a new password", url: `${services.publicUrl}/reset-password#${secret}` };
  const lines = [
    { text: `Someone asked for a new Countersign password for ${email}.`, link },
    { text: `The link works once, until ${inUtc(expiresAt)}. If you did not ask, ignore this: nothing has changed.` },
  ];
  // Each attempt carries a link of its own, so a mailbox must not drop it as a repeat.
  return () => mail(services, `${id}.${expiresAt}`, email, { title: "Reset your Countersign password", lines });
}

async function toAddressOwner(
  services: NotifierServices,
  { id, createdAt }: Stamp,
  { email }: Of<"address_link">,
): Promise<Sending> {
  const expiresAt = createdAt + Math.round(services.limits.invitationSeconds * 1000);
  const url = `${services.publicUrl}/confirm-address#${addressSecret(services.secrets, email, expiresAt)}`;
  const lines = [
    { text: `Confirm that ${email} is the address of your Countersign account.`, link: { label: "Confirm", url } },
    { text: `The link works until ${inUtc(expiresAt)}, and only for someone who is signed in to that account.` },
    {
      text: "If you have no account there, someone else has made one in your name. Resetting its password shuts them out.",
    },
  ];
  return () => mail(services, id, email, { title: "Confirm your address for Countersign", lines });
}

export function prepareSending(services: NotifierServices, stamp: Stamp, message: Message): Promise<Sending> {
  if (message.kind === "channel") return toChannel(services, stamp, message);
  if (message.kind === "member") return toMember(services, stamp, message);
  if (message.kind === "address_link") return toAddressOwner(services, stamp, message);
  return message.kind === "invitation" ? toInvitee(services, stamp, message) : toForgetful(services, stamp, message);
}

/** To a channel or an address, at once and only once. */
export function sendTest(
  services: NotifierServices,
  stamp: Stamp,
  organization: string,
  to: Channel | string,
): Promise<void> {
  const letter = testLetter(organization, urlOf(services, organization));
  if (typeof to === "string") return mail(services, stamp.id, to, letter);
  return post(
    services,
    to,
    stamp.id,
    to.kind === "slack" ? asSlack(letter) : webhookBody(services, "test", stamp, organization, []),
  );
}
