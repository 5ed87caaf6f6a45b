import { defaultLimits } from "../../platform/limits.ts";
import type { Connector } from "../connector.ts";
import { PLAIN_TYPES } from "../credential.ts";
import type { HttpRequest } from "../requests.ts";
import { readWebAddress } from "../web-address.ts";
import { authoredCandidate } from "./authored.ts";
import { describedTypeOf, encodableBody } from "./body.ts";
import type { ApiCall } from "./call.ts";
import { discover } from "./discover.ts";
import { completeInput, inputSchemaFor, prepareWithFixed } from "./fixed.ts";
import { send } from "./send.ts";
import { toAuthored } from "./to-authored.ts";

/** The connector for HTTP APIs. */
export const api: Connector<ApiCall, HttpRequest> = {
  namespace: {
    name: "api",
    manual:
      "HTTP APIs. An input has each parameter under its name, and the request body under `body`. An integer beyond 2^53 is a string of its digits. For the headers of a read, api.name.operation.page(input) gives { output, headers, paging }: headers has etag, location and the like, and paging.nextInput gets the next page. For a download of any type, it also gives file, the handle to pass on or to read with files.text. A sent write has headers too, where location may name the new record: after await writes.outcome(write), read them from await writes.get(write.writeId).",
  },
  credentialTypes: [...PLAIN_TYPES, "oauth2_client_credentials", "oauth2_authorization_code"],
  usesHttp: true,
  takesFixedParameters: true,
  hasDescription: true,
  importsCurl: true,
  hasPaging: true,
  mayReachProvider: true,
  asHttp: (request) => request,
  readAddress: (text) => ({ address: readWebAddress(text).href.replace(/\/+$/, "") }),
  discover,
  author: async (name, fields, { target: { config, limits }, basePath }) =>
    authoredCandidate(name, fields, { config, basePath, limits }),
  checkAuthored(name, fields, address) {
    const config = { address, credential: null, fixedParameters: [], settings: {} };
    authoredCandidate(name, fields, { config, basePath: "", limits: defaultLimits });
  },
  toAuthored,
  inputSchemaFor,
  encodableBody: ({ call }) => encodableBody(call.body),
  describedTypeAt: ({ call }, [input, part]) => (input === "body" ? describedTypeOf(call.body, part) : undefined),
  completeInput,
  prepare: prepareWithFixed,
  send,
};
