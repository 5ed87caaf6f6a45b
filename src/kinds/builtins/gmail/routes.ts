// A route matches under any base path, so these also cover /upload and /resumable/upload, whose later chunks are PUTs.
import { plainPath, type Route } from "../routes.ts";

const OWN_HOST = /^(content-)?gmail(\.mtls)?\.googleapis\.com$/;
const SHARED_HOST = /^(www|content)(\.mtls)?\.googleapis\.com$/;

/** Whether a URL is Gmail's. On a host that Google's APIs share, it is unless its path leads to another API. */
export const isAt = ({ hostname, pathname }: URL): boolean =>
  OWN_HOST.test(hostname) ||
  (SHARED_HOST.test(hostname) && /^(\/(resumable|upload|batch))*(\/?$|\/gmail(\/|$))/.test(plainPath(pathname)));

const DELETING = "Deleting mail, a draft or a label cannot be undone: do it in Gmail. gmail.trash can be undone.";

export const routes: Route[] = [
  { match: "POST /batch", leftToPerson: "A batch can hold any request. Make each call separately, or do it in Gmail." },
  { match: "DELETE /(messages|threads|drafts|labels)/{id}", leftToPerson: DELETING },
  { match: "* /messages/batchDelete", leftToPerson: DELETING },
  {
    match:
      "POST|PUT|PATCH|DELETE /settings/(autoForwarding|forwardingAddresses|filters|delegates|sendAs|vacation|imap|pop|cse)",
    leftToPerson:
      "Forwarding, filters, delegates, sender addresses, automatic replies, IMAP, POP and encryption keys affect all later mail: change them in Gmail's settings.",
  },

  { match: "POST|PUT /messages/send", method: "send" },
  { match: "POST|PUT /drafts/send", method: "sendDraft" },
  { match: "POST|PUT /drafts", method: "createDraft" },
  { match: "POST|PUT /drafts/{id}", method: "updateDraft" },
  { match: "POST /(messages|threads)/{id}/modify", method: "modifyLabels" },
  { match: "POST /messages/batchModify", method: "modifyLabels" },
  { match: "POST /(messages|threads)/{id}/trash", method: "trash" },
  { match: "POST /(messages|threads)/{id}/untrash", method: "untrash" },
  { match: "POST /labels", method: "createLabel" },

  { match: "GET /profile", method: "getProfile" },
  { match: "GET /(messages|threads)", method: "search" },
  { match: "GET /messages/{id}", method: "getMessage" },
  { match: "GET /messages/{id}/attachments/{id}", method: "getAttachment" },
  { match: "GET /threads/{id}", method: "getThread" },
  { match: "GET /drafts", method: "listDrafts" },
  { match: "GET /drafts/{id}", method: "getDraft" },
  { match: "GET /labels", method: "listLabels" },
];
