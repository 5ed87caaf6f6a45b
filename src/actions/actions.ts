// Everything that a person or token can do. The HTTP API, its description and the console's client are made from this.

import * as agents from "./agents/read.ts";
import * as agentTokens from "./agents/tokens.ts";
import * as agentVersions from "./agents/versions.ts";
import { call } from "./calls.ts";
import { acceptAccount, pinAccount, unpinAccount } from "./connections/account.ts";
import { discover } from "./connections/discover.ts";
import * as connectionEdits from "./connections/edit.ts";
import { query } from "./connections/query.ts";
import * as connections from "./connections/read.ts";
import * as signIn from "./connections/sign-in.ts";
import * as connectionSwitch from "./connections/switch.ts";
import * as databases from "./connections/database.ts";
import * as files from "./files.ts";
import * as log from "./log.ts";
import { update as classify } from "./operations/classify.ts";
import * as definitions from "./operations/define.ts";
import * as proofs from "./operations/prove.ts";
import * as operations from "./operations/read.ts";
import * as withdrawals from "./operations/withdraw.ts";
import * as invitations from "./people/invitations.ts";
import * as members from "./people/members.ts";
import * as organizations from "./people/organizations.ts";
import * as setup from "./people/setup.ts";
import * as tokens from "./people/tokens.ts";
import * as decisions from "./writes/decide.ts";
import * as writes from "./writes/read.ts";
import * as repairs from "./writes/repair.ts";

export const actions = {
  setup: { ...setup },
  organizations: { ...organizations },
  members: { ...members },
  invitations: { ...invitations },
  tokens: { ...tokens },
  connections: {
    ...connections,
    ...connectionEdits,
    ...connectionSwitch,
    ...signIn,
    discover,
    query,
    pinAccount,
    unpinAccount,
    acceptAccount,
  },
  databases: { ...databases },
  operations: { ...operations, ...definitions, ...proofs, ...withdrawals, classify },
  agents: { ...agents, ...agentVersions },
  agentTokens: { ...agentTokens },
  calls: { call },
  files: { ...files },
  writes: { ...writes, ...decisions, ...repairs },
  log: { ...log },
};
