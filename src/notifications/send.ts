// One attempt at one message. Who may hear of it, and whether it still holds, are asked now and not when it was queued.

import { addressSecret } from "../identity/address-links.ts";
import { getInvitation } from "../identity/invitations.ts";
import { getOrganization } from "../identity/organizations.ts";
import { issueResetSecret } from "../identity/password-resets.ts";
import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { publicError } from "../platform/logger.ts";
import { type Channel, findChannel } from "./channels.ts";
import { type Event, linkTo, stillTrue } from "./events.ts";
import { asMail, asSlack } from "./layout.ts";
import type { Message, Queued } from "./outbox.ts";
import { post } from "./post.ts";
import { type Attempt, eventsFor, listMailboxes } from "./recipients.ts";
import type { NotifierServices } from "./services.ts";
import { type Letter, settingsLine, summaryOf, testLetter } from "./wording.ts";

type Stamp = Pick<Queued, "id" | "createdAt">;
/** Sends it. There is none for a message that has nothing left to say. */
type Sending = (() => Promise<void>) | undefined;

type Prepare<Kind> = (services: NotifierServices, stamp: Stamp, message: Message & { kind: Kind }) => Promise<Sending>;

const urlOf = ({ publicUrl }: NotifierServices, organization: string) => `${publicUrl}/orgs/${organization}`;

const iso = (time: number) => new Date(time).toISOString();
const inUtc = (time: number) => `${iso(time).slice(0, 16).replace("T", " ")} UTC`;

export const noMailServer = () =>
  new CountersignError("invalid_state", "This server sends no mail. Whoever runs it can start it with --smtp-url.");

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
  // A program is told everything, so that it can follow each write from start to end.
  if (channel.kind === "webhook")
    return () => post(services, channel, stamp.id, webhookBody(services, "events", stamp, name, events));
  const news = await stillTrue(services.store.db, events);
  if (news.length === 0) return undefined;
  return () => post(services, channel, stamp.id, asSlack(summaryOf(name, urlOf(services, name), news)));
};

const toMember: Prepare<"member"> = async (services, { id }, { orgId, userId, events }) => {
  const [mailbox] = await listMailboxes(services.store.db, orgId, userId);
  if (!mailbox) return undefined;
  const snapshot = await services.snapshots.current(orgId);
  const news = await stillTrue(services.store.db, eventsFor(snapshot, userId, mailbox.events, events));
  if (news.length === 0) return undefined;
  const orgUrl = urlOf(services, snapshot.name);
  const { title, lines } = summaryOf(snapshot.name, orgUrl, news);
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

const toForgetful: Prepare<"password_reset"> = async (services, { id, createdAt }, { email }) => {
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
};

const toAddressOwner: Prepare<"address_link"> = async (services, { id, createdAt }, { email }) => {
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
};

export function prepareSending(services: NotifierServices, stamp: Stamp, message: Message): Promise<Sending> {
  if (message.kind === "channel") return toChannel(services, stamp, message);
  if (message.kind === "member") return toMember(services, stamp, message);
  if (message.kind === "address_link") return toAddressOwner(services, stamp, message);
  return message.kind === "invitation" ? toInvitee(services, stamp, message) : toForgetful(services, stamp, message);
}

/** Sends a test message to a channel or an email address, at once and with no retry. A failure is returned, not thrown. */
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
