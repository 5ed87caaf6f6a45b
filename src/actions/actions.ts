// Every action that a person or token can call. The HTTP API, its OpenAPI description and the console's client are
// generated from this object.

import { call } from "./calls.ts";
import * as configuration from "./configuration.ts";
import * as accountCheck from "./connections/account.ts";
import * as connections from "./connections/connections.ts";
import * as curl from "./connections/curl.ts";
import * as databases from "./connections/databases.ts";
import * as documentation from "./documentation.ts";
import * as documents from "./documents.ts";
import * as files from "./files.ts";
import * as integrations from "./integrations.ts";
import * as log from "./log.ts";
import * as model from "./model.ts";
import * as accessReport from "./monitor/access-report.ts";
import { firstRun, search } from "./monitor/console.ts";
import * as monitor from "./monitor/monitor.ts";
import * as channels from "./notifications/channels.ts";
import * as myMail from "./notifications/my-mail.ts";
import * as operations from "./operations/operations.ts";
import * as responses from "./operations/responses.ts";
import * as suggestions from "./operations/suggestions.ts";
import * as address from "./people/address.ts";
import * as consent from "./people/consent.ts";
import * as invitations from "./people/invitations.ts";
import * as members from "./people/members.ts";
import * as organizations from "./people/organizations.ts";
import * as passwordResets from "./people/password-resets.ts";
import * as setup from "./people/setup.ts";
import * as tokens from "./people/tokens.ts";
import * as policy from "./policy.ts";
import * as agentTokens from "./resources/agent-tokens.ts";
import { agents, functions, scripts } from "./resources/resources.ts";
import * as signatures from "./resources/signatures.ts";
import * as runs from "./runs/read.ts";
import * as runStarts from "./runs/start.ts";
import * as triggers from "./triggers/triggers.ts";
import * as batches from "./writes/batches.ts";
import * as decisions from "./writes/decide.ts";
import * as plans from "./writes/plans.ts";
import * as writes from "./writes/read.ts";
import * as repairs from "./writes/repair.ts";
import { retain, retention } from "./writes/retention.ts";

export const actions = {
  setup: { ...setup },
  organizations: { ...organizations },
  members: { ...members },
  invitations: { ...invitations },
  passwordResets: { ...passwordResets },
  address: { ...address },
  channels: { ...channels },
  myMail: { ...myMail },
  tokens: { ...tokens },
  consent: { ...consent },
  connections: { ...connections, ...accountCheck },
  curl: { ...curl },
  documentation: { ...documentation },
  model: { ...model },
  databases: { ...databases },
  operations: { ...operations, ...responses, ...suggestions },
  agents,
  functions,
  scripts,
  signatures: { ...signatures },
  runs: { ...runs, ...runStarts },
  agentTokens: { ...agentTokens },
  triggers: { ...triggers },
  documents: { ...documents },
  calls: { call },
  files: { ...files },
  writes: { ...writes, ...decisions, ...repairs, retention, retain },
  plans: { ...plans },
  batches: { ...batches },
  configuration: { ...configuration },
  policy: { ...policy },
  integrations: { ...integrations },
  monitor: { ...monitor },
  accessReport: { ...accessReport },
  console: { search, firstRun },
  log: { ...log },
};
