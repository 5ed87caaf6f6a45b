import type { ReactNode } from "react";

export const tones = {
  plain: "bg-sunken text-muted",
  good: "bg-good-soft text-good",
  warn: "bg-warn-soft text-warn",
  bad: "bg-bad-soft text-bad",
};

export type Tone = keyof typeof tones;

const wordsByTone: [Tone, string[]][] = [
  ["good", ["enabled", "sent", "succeeded", "approved", "active", "live", "ok", "passed", "usable"]],
  [
    "warn",
    [
      "pending",
      "waiting",
      "held",
      "sending",
      "unknown",
      "draft",
      "not_enabled",
      "untested",
      "suspended",
      "due",
      "account_check_due",
      "reads_only",
      "needs_sign_in",
      "needs_secret",
      "no_account_reached",
    ],
  ],
  [
    "bad",
    [
      "failed",
      "refused",
      "revoked",
      "blocked",
      "disabled",
      "connection_disabled",
      "unreachable",
      "failing",
      "account_check_failed",
      "differs",
      "account_changed",
      "unusable",
      "broken",
      "connection_archived",
    ],
  ],
];

const SPELLED: Record<string, string> = { ok: "OK", needs_sign_in: "Needs sign-in", needs_secret: "Needs a secret" };

/** Turns a code such as `not_enabled` into words such as "Not enabled". */
export const inWords = (code: string): string =>
  SPELLED[code] ?? code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");

export const Badge = ({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) => (
  <span
    className={`inline-block rounded px-1.5 py-0.5 font-sans text-xs font-medium tracking-normal whitespace-nowrap ${tones[tone]}`}
  >
    {children}
  </span>
);

/** Shows a status as a word. The colour only reinforces the word. */
export const Status = ({ of }: { of: string }) => (
  <Badge tone={wordsByTone.find(([, words]) => words.includes(of))?.[0]}>{inWords(of)}</Badge>
);

export function ClassBadge({ of }: { of: { class?: string; money?: boolean } }) {
  if (of.money) return <Badge tone="bad">Write · money</Badge>;
  if (!of.class) return null;
  return of.class === "read" ? (
    <Badge>Read</Badge>
  ) : (
    <Badge tone={of.class === "high" ? "warn" : "plain"}>Write · {of.class}</Badge>
  );
}
