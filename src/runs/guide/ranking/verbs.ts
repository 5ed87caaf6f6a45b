// What the verbs of a request ask for. This is general vocabulary: it names no API and no operation.

/** What an operation does. `delete` is anything destructive, and `act` is any other write, such as sending or merging. */
export type Action = "get" | "list" | "create" | "update" | "delete" | "act";

/** How well each action fits a request, from 0 to 1. */
export type Fit = Record<Action, number>;

const READS = { create: 0.25, update: 0.2, act: 0.25, delete: 0.1 };
const WRITES = { get: 0.25, list: 0.25, delete: 0.2 };

export const FITS = {
  get: { ...READS, get: 1, list: 0.9 },
  list: { ...READS, get: 0.7, list: 1 },
  /** Something that may be read, or may have to be made first, such as a report. */
  produce: { ...WRITES, get: 0.95, list: 0.95, create: 0.95, update: 0.4, act: 0.9 },
  create: { ...WRITES, create: 1, update: 0.45, act: 0.65 },
  add: { ...WRITES, create: 1, update: 0.65, act: 0.75 },
  update: { ...WRITES, create: 0.5, update: 1, act: 0.7 },
  write: { ...WRITES, create: 1, update: 0.9, act: 1 },
  /** Ending something, which some systems do by deleting it and others by changing its status. */
  stop: { ...WRITES, create: 0.4, update: 0.9, act: 0.85, delete: 1 },
  cancel: { ...WRITES, create: 0.4, update: 0.8, act: 0.8, delete: 1 },
  delete: { ...WRITES, create: 0.25, update: 0.55, act: 0.6, delete: 1 },
  /** A request with no verb, about several things, such as "unpaid invoices". */
  things: { get: 0.8, list: 1, create: 0.45, update: 0.4, act: 0.45, delete: 0.2 },
  /** A request with no verb, about one thing, such as "checkout page". */
  thing: { get: 1, list: 0.95, create: 0.8, update: 0.65, act: 0.8, delete: 0.2 },
} satisfies Record<string, Fit>;

export type Intent = keyof typeof FITS;

/** Verbs that say only what kind of action is wanted. */
const GENERAL: [Intent, string][] = [
  [
    "get",
    `get, fetch, retrieve, read, view, inspect, describe, look at, pull up, grab, show, see, display, check, tell me,
    give me, send me, pull, look, go through, find out, abrufen, lesen, lies, hole, zeige, zeig, anzeigen`,
  ],
  ["list", "list, browse, enumerate, count, auflisten, liste"],
  ["create", "create, new, set up, spin up, put together, erstellen, erstelle, anlegen, lege, neue, neuen"],
  ["add", "add, make, insert, append, hinzufügen"],
  [
    "update",
    "update, edit, change, modify, alter, amend, adjust, correct, fix, revise, tweak, ändern, ändere, bearbeiten",
  ],
  ["write", "do, give, let, take, put, use, turn, have, keep, bring"],
  ["stop", "drop, take out, clean up"],
  [
    "delete",
    `delete, remove, erase, destroy, purge, wipe, get rid, throw away, take off, take down, take away, tear down,
    löschen, lösche, entfernen, entferne`,
  ],
];

/** Verbs that say a little more, and are more often a noun in an operation's name: "file a bug" is not about files. */
const LIGHT: [Intent, string][] = [
  ["produce", "generate, run, prepare, produce, export"],
  [
    "create",
    "open, raise, start, begin, enter, record, log, file, book, issue, write, cut, leave, place, define, draft",
  ],
  ["add", "post, submit, report"],
  ["update", "set"],
  ["write", "mark"],
];

/** Verbs that may also be in an operation's name, description or inputs. */
const PARTICULAR: [Intent, string][] = [
  ["get", "download, print, compare"],
  ["list", "find, search, look up, look for, query, suchen, suche, finde, finden"],
  ["produce", "preview, calculate, work out, compute, render, summarize"],
  ["create", "register, compose, onboard, kick off, sign up, enroll, buy, purchase, import, pull in, erfassen, buchen"],
  ["add", "publish, attach, upload, invite, save, store, schedule, grant, send, reply, link, share, senden"],
  [
    "update",
    `rename, close, reopen, reassign, archive, unarchive, deactivate, reactivate, disable, enable, turn on, turn off,
    switch, swap, replace, extend, postpone, push back, reschedule, increase, decrease, lower, reduce, bump, upgrade,
    downgrade, pause, unpause, resume, freeze, unfreeze, lock, unlock, suspend, hide, resolve, recategorize,
    configure, rewrite, reword, promote, demote, schließen, schließe, umbenennen`,
  ],
  [
    "write",
    `assign, move, approve, accept, reject, decline, apply, allocate, pay, merge, finalize, confirm, verify, retry,
    reclassify, convert, transform, combine, restore, block, protect, prevent, require, allow, notify, get notified, be notified, ask,
    sync, subscribe, follow, write off, back up, trigger, collect, capture, withdraw, reconcile, connect, complete,
    finish, dismiss, lock in, sign off, key in, hang up, text, email, mail, call, remind, transfer, refund, charge, bill, invoice, order, tag, split, propose, suggest, request, respond, bezahlen`,
  ],
  ["stop", "stop, end, clear, reset, expire, offboard, undo, reverse, mute, release, lift"],
  [
    "cancel",
    `cancel, void, revoke, terminate, abort, call off, detach, disconnect, retract, rescind, scrap, stornieren,
    storniere, kündigen`,
  ],
  ["delete", "trash, discard, truncate, kick, ban, expel"],
];

/** The verbs that are as often a noun or an adjective, as in "open issues". */
export const ALSO_NOUNS = new Set(
  "open file issue draft text email mail call transfer refund charge bill invoice order tag purchase pull link end count store report release trash".split(
    " ",
  ),
);

const entriesOf = (table: [Intent, string][], weight: number) =>
  table.flatMap(([intent, verbs]) => verbs.split(",").map((verb) => [verb.trim(), { intent, weight }] as const));

/**
 * The verbs in their plain form, each with how much it counts as a search term. "Deleted" is not among them, because it
 * describes something and asks for nothing.
 */
export const VERBS = new Map([...entriesOf(GENERAL, 0), ...entriesOf(LIGHT, 0.35), ...entriesOf(PARTICULAR, 1)]);
