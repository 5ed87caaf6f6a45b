import { parseInput } from "../../platform/input.ts";
import type { Connector } from "../connector.ts";
import type { HttpRequest } from "../requests.ts";
import { readWebAddress } from "../web-address.ts";
import { authoredCandidate, authoredSchema } from "./authored.ts";
import type { ApiCall } from "./call.ts";
import { discover } from "./discover.ts";
import { inputSchemaFor, prepareWithFixed } from "./fixed.ts";
import { send } from "./send.ts";

export const api: Connector<ApiCall, HttpRequest> = {
  credentialTypes: [
    "bearer",
    "basic",
    "header",
    "headers",
    "query",
    "oauth2_client_credentials",
    "oauth2_authorization_code",
  ],
  hasDescription: true,
  hasPaging: true,
  mayReachProvider: true,
  asHttp: (request) => request,
  readAddress: (text) => ({ address: readWebAddress(text).href.replace(/\/+$/, "") }),
  discover,
  author: async (name, fields, { target: { destination, limits }, basePath }) =>
    authoredCandidate(name, parseInput(authoredSchema, fields), { destination, basePath, limits }),
  inputSchemaFor,
  prepare: prepareWithFixed,
  send,
};
