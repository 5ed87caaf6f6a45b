// The text of notifications. `layout.ts` formats it for mail or Slack.
import { type Event, linkTo } from "./events.ts";

export interface Line {
  text: string;
  link?: { label: string; url: string };
}

export interface Letter {
  title: string;
  lines: Line[];
}

const MAX_SUBJECTS = 5;

interface Phrase {
  one: string;
  many: string;
  label: string;
  /** The console page that lists several such events. */
  list: string;
}

const ended = (one: string, many = one): Phrase => ({
  one: `A write ${one}`,
  many: `writes ${many}`,
  label: "View",
  list: "approvals?tab=all",
});

const ofTrigger = (one: string, many: string): Phrase => ({
  one: `A trigger ${one}`,
  many,
  label: "See why",
  list: "agents",
});

/** The phrases for each event status, the most urgent first. */
const PHRASES: Record<string, Phrase> = {
  unknown: {
    one: "A write has an unknown outcome",
    many: "writes have an unknown outcome",
    label: "Check and settle",
    list: "approvals?tab=unknown",
  },
  pending: {
    one: "A write is waiting for approval",
    many: "writes are waiting for approval",
    label: "Review",
    list: "approvals",
  },
  approved: {
    one: "A write is about to be sent by policy",
    many: "writes are about to be sent by policy",
    label: "View or withdraw",
    list: "approvals?tab=all",
  },
  needs_sign_in: {
    one: "A connection needs a sign-in",
    many: "connections need a sign-in",
    label: "Reconnect",
    list: "connections",
  },
  open: {
    one: "An operation's response broke its contract",
    many: "operations' responses broke their contracts",
    label: "See what changed",
    list: "monitor?tab=resources",
  },
  suspended: {
    one: "A tool changed and is suspended",
    many: "tools changed and are suspended",
    label: "Review the change",
    list: "connections",
  },
  reworded: {
    one: "An MCP server changed a tool's description",
    many: "MCP servers changed tools' descriptions",
    label: "Review the change",
    list: "connections",
  },
  not_started: ofTrigger("could not start its agent", "triggers could not start their agents"),
  not_accepted: ofTrigger("could not accept a delivery", "triggers could not accept deliveries"),
  unsigned: ofTrigger("got a delivery with no valid signature", "triggers got deliveries with no valid signature"),
  poll_failed: ofTrigger("could not read its items", "triggers could not read their items"),
  run_failed: ofTrigger("started a run that failed", "triggers started runs that failed"),
  failed: ended("failed"),
  expired: ended("expired"),
  cancelled: ended("was cancelled", "were cancelled"),
  refused: ended("was refused", "were refused"),
  revoked: ended("was withdrawn", "were withdrawn"),
  sent: ended("was sent", "were sent"),
};

function subjectsOf(events: Event[]): string {
  const subjects = [...new Set(events.map(({ subject }) => subject))];
  const more = subjects.length - MAX_SUBJECTS;
  return subjects.slice(0, MAX_SUBJECTS).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** Summarizes events in a letter, with one line for each status. */
export function summarize(organization: string, orgUrl: string, events: Event[]): Letter {
  const groups = Object.entries(PHRASES).flatMap(([status, { one, many, label, list }]) => {
    const group = events.filter((event) => event.status === status);
    const [first, second] = group;
    if (!first) return [];
    const headline = second ? `${group.length} ${many}` : one;
    const link = { label, url: second ? `${orgUrl}/${list}` : linkTo(orgUrl, first) };
    return [{ headline, text: `${headline}: ${subjectsOf(group)}`, link }];
  });
  return {
    title: `${groups[0]?.headline} in ${organization}${groups.length > 1 ? ", and more" : ""}`,
    lines: groups.map(({ text, link }) => ({ text, link })),
  };
}

export const settingsLine = (text: string, orgUrl: string): Line => ({
  text,
  link: { label: "Notification settings", url: `${orgUrl}/settings?tab=notifications` },
});

export const testLetter = (organization: string, orgUrl: string): Letter => ({
  title: `A test from ${organization}`,
  lines: [settingsLine("This is a test. Notifications from Countersign will arrive here.", orgUrl)],
});
