// The scenarios. A storm spreads faults over a heavy load. A drill aims one fault at exact moments, and times the recovery.
import {
  canFillDisk,
  crashPostgres,
  fillDisk,
  freezeNode,
  killNode,
  killOnFullDisk,
  silenceSessions,
  stopNode,
  stopPostgres,
} from "./faults.ts";
import { freezes } from "./freeze.ts";
import { WRITES_PER_JOB } from "./jobs.ts";
import { silences } from "./silence.ts";
import { stopUnderLoad } from "./stop.ts";

/** The three storms share this many writes equally. */
export const USUAL_WRITES = 10_000;
/** Each storm's share of any further writes. A write costs five times the processor time on three nodes and PostgreSQL. */
const FURTHER_SHARES = { postgres: 0.12, sqlite: 0.44, disk: 0.44 };
/** Part of the load asks for an operation that has been revoked, and so holds nothing. */
const HELD_SHARE = 0.96;

/** In the full form, the storms together hold at least `writes` writes. */
export function stormsOf(short, writes) {
  const further = Math.max(0, writes - USUAL_WRITES);
  function sized(name, whenShort, faults, rounds) {
    if (short) return { jobs: whenShort, writers: 8, faults: faults.slice(0, 2) };
    const own = (writes - further) / 3 + further * FURTHER_SHARES[name];
    const jobs = Math.ceil(own / WRITES_PER_JOB / HELD_SHARE);
    // A writer often waits for the upstream, so a long run needs more of them to keep the nodes busy.
    return { jobs, writers: further > 0 ? 32 : 8, faults: Array(rounds).fill(faults).flat() };
  }
  return {
    postgres: {
      title: "Three nodes on PostgreSQL",
      ...{ engine: "postgres", nodes: 3, drains: true, relayed: !short },
      ...sized(
        "postgres",
        120,
        [killNode, crashPostgres, killNode, freezeNode, killNode, silenceSessions, stopNode, stopPostgres],
        4,
      ),
    },
    sqlite: {
      title: "One node on SQLite",
      // The disk's scenario kills its node too, so in the short form it stands for both.
      ...{ engine: "sqlite", drains: !short, onlyByName: short && canFillDisk() },
      ...sized("sqlite", 90, [killNode], 15),
    },
    disk: {
      title: "One node on SQLite, with a full disk",
      engine: "sqlite",
      ...sized("disk", 90, [fillDisk, killNode, killOnFullDisk], 4),
    },
  };
}

export function drillsOf(short, sharedPostgres) {
  const some = (count, all) => (short ? all.slice(0, count) : all);
  const onPostgres = { engine: "postgres", sharedPostgres, nodes: 1 };
  const frozen = {
    ...{ ...onPostgres, nodes: 2, relayed: true, limits: {} },
    drill: freezes(
      some(1, [
        ["claimCommitted", "revoke"],
        ["claimCommitted", "disable"],
        ["claimLogged", "revoke"],
        ["claimHalfSent", "disable"],
        ["lockTaken", "revoke"],
      ]),
    ),
  };
  const silent = {
    ...{ ...onPostgres, relayed: true },
    drill: silences(some(2, ["holdCommitted", "claimCommitted", "claimLogged", "lockTaken", "outcomeLogged"])),
  };
  const stopped = { limits: {}, drill: stopUnderLoad };
  return {
    frozen: { ...frozen, title: "A frozen node", onlyByName: short },
    "frozen-pooled": { ...frozen, title: "A frozen node, behind PgBouncer", pooled: true },
    silent: { ...silent, title: "A silent store" },
    "silent-pooled": { ...silent, title: "A silent PgBouncer", pooled: true, onlyByName: short },
    stopped: { ...stopped, title: "SIGTERM under load, on SQLite", engine: "sqlite" },
    "stopped-postgres": { ...stopped, ...onPostgres, title: "SIGTERM under load, on PostgreSQL", onlyByName: short },
  };
}
