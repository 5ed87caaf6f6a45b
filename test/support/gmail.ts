// A mailbox that behaves as Gmail is reported to: it replaces a Message-ID, gives a draft's message a new id at each
// edit, changes attachment ids between readings, and sends whatever it is asked to, as often as it is asked. It charges
// the quota of a project made since May 2026, and takes a large mail only on the upload route.
import PostalMime from "postal-mime";
import { googleError, startGoogle } from "./google.ts";

export const OWNER = "office@ours.example";
const SYSTEM_LABELS = ["INBOX", "UNREAD", "STARRED", "SENT", "DRAFT", "TRASH", "SPAM"];

export const quotaError = (more) =>
  googleError(403, {
    errors: [{ domain: "usageLimits", reason: "rateLimitExceeded" }],
    status: "PERMISSION_DENIED",
    details: [{ "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason: "RATE_LIMIT_EXCEEDED" }],
    ...more,
  });

const UNITS_A_MINUTE = 6000;
const JSON_ROUTE_BYTES = 1_048_576;
const UPLOAD_BYTES = 36_700_160;

/** Quota units by request. The first match counts. */
const PRICES = [
  [/^GET \/(profile|labels) /, 1],
  [/^GET \/history /, 2],
  [/\/attachments\//, 20],
  [/^GET \/threads\/\S+ full/, 120],
  [/^GET \/threads\//, 40],
  [/^GET \/(messages|drafts)\/\S+ (full|raw)/, 60],
  [/^GET \/(messages|drafts)\/|\/trash /, 20],
  [/\/send /, 100],
  [/^PUT \/drafts/, 15],
  [/^POST \/(drafts|threads)/, 10],
  [/./, 5],
];

/** Moves an upload's media into its record, where the JSON route has it. */
function withMedia({ path, query, body, media, size }) {
  if (!path.startsWith("/upload/")) {
    if (size > JSON_ROUTE_BYTES) throw googleError(400, { message: "Request payload size exceeds the limit." });
    return body;
  }
  if (query.get("uploadType") !== "multipart" || !media?.type.startsWith("message/")) throw googleError(400);
  if (media.bytes.length > UPLOAD_BYTES) throw googleError(413);
  const raw = media.bytes.toString("base64url");
  return path.includes("/drafts") ? { ...body, message: { ...body.message, raw } } : { ...body, raw };
}

/** A leaf of a message, with its bytes as they are stored. */
export const partOf = (contentType, content, filename = "") => ({ contentType, bytes: Buffer.from(content), filename });

export async function startGmail() {
  let count = 0;
  const newId = () => (0x19a0000000000 + ++count).toString(16);
  const messages = new Map();
  const drafts = new Map();
  const labels = SYSTEM_LABELS.map((id) => ({ id, name: id, type: "system" }));
  /** The id of the message that each change was to. A history id counts these changes. */
  const history = [];
  const found = (thing) => {
    if (thing) return thing;
    throw googleError(404, { errors: [{ domain: "global", reason: "notFound" }] });
  };

  function store(fields) {
    const id = newId();
    messages.set(id, { id, internalDate: Date.now(), snippet: "", ...fields, threadId: fields.threadId ?? id });
    history.push(id);
    return messages.get(id);
  }

  async function storeRaw({ raw, threadId }, label) {
    if (!raw || /[^\w=-]/.test(raw)) throw googleError(400);
    const mail = await PostalMime.parse(Buffer.from(raw, "base64url"));
    if (label === "SENT" && !(mail.to || mail.cc || mail.bcc)) throw googleError(400);
    const kept = mail.headers.filter(
      ({ key }) => key !== "message-id" && (key !== "x-countersign-write" || !gmail.dropsHeaders),
    );
    const headers = {
      From: OWNER,
      ...Object.fromEntries(kept.map(({ originalKey, value }) => [originalKey, value])),
      "Message-Id": `<CA${newId()}@mail.gmail.example>`,
    };
    const bare = (subject = "") => subject.replace(/^re: /i, "");
    const joins = inThread(threadId).some(
      (other) =>
        other.labelIds.includes("DRAFT") ||
        (mail.inReplyTo === other.headers["Message-Id"] &&
          mail.references?.includes(mail.inReplyTo) &&
          bare(mail.subject) === bare(other.headers.Subject)),
    );
    const parts = [
      partOf("text/plain; charset=utf-8", mail.text ?? ""),
      ...mail.attachments.map(({ mimeType, content, filename }) => partOf(mimeType, content, filename)),
    ];
    if (label === "SENT") gmail.sent.push(mail);
    return store({ raw, headers, parts, labelIds: [label], threadId: joins ? threadId : undefined });
  }

  async function saveDraft(id, message) {
    const saved = await storeRaw(message, "DRAFT");
    messages.delete(drafts.get(id));
    drafts.set(id, saved.id);
    return { id, message: view(saved) };
  }

  const inThread = (id) => [...messages.values()].filter(({ threadId }) => threadId === id);
  const listOf = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));

  function view({ id, threadId, labelIds, internalDate, snippet, headers, parts, raw }, format) {
    if (!format) return { id, threadId, labelIds };
    const leaves = parts.map(({ contentType, bytes, filename }, at) => ({
      partId: String(at),
      mimeType: contentType.split(";")[0],
      filename,
      headers: listOf({ "Content-Type": contentType }),
      body: {
        size: bytes.length,
        ...(filename || bytes.length > 1000
          ? { attachmentId: `${at}-${newId()}` }
          : { data: bytes.toString("base64url") }),
      },
    }));
    const top = { mimeType: "multipart/mixed", headers: listOf(headers) };
    const more = { raw: { raw }, metadata: { payload: top }, full: { payload: { ...top, parts: leaves } } };
    return { id, threadId, labelIds, snippet, internalDate: String(internalDate), ...more[format] };
  }

  function page(name, all, query) {
    const start = Number(query.get("pageToken") ?? 0);
    const end = start + Number(query.get("maxResults") ?? 100);
    return { [name]: all.reverse().slice(start, end), nextPageToken: end < all.length ? String(end) : "" };
  }

  function relabel({ kind, id, verb, body }) {
    const changes = {
      trash: { addLabelIds: ["TRASH"], removeLabelIds: ["INBOX"] },
      untrash: { removeLabelIds: ["TRASH"] },
    };
    const { addLabelIds = [], removeLabelIds = [] } = changes[verb] ?? body;
    if (![...addLabelIds, ...removeLabelIds].every((given) => labels.some((label) => label.id === given)))
      throw googleError(400);
    for (const message of kind === "threads" ? inThread(id) : [found(messages.get(id))]) {
      history.push(message.id);
      message.labelIds = [...new Set([...message.labelIds, ...addLabelIds])].filter(
        (has) => !removeLabelIds.includes(has),
      );
    }
    return { id };
  }

  const routes = {
    "GET /profile": () => ({ emailAddress: OWNER, historyId: String(history.length) }),
    "GET /history"({ query }) {
      const start = Number(query.get("startHistoryId"));
      found(start >= gmail.oldestHistoryId);
      const records = history.slice(start).map((id) => ({ messages: [{ id }] }));
      return { ...page("history", records, query), historyId: String(history.length) };
    },
    "GET /labels": () => ({ labels }),
    "POST /labels": ({ body }) => labels[labels.push({ id: `Label_${++count}`, name: body.name, type: "user" }) - 1],
    "GET /messages"({ query }) {
      const fits = ({ labelIds, headers }) =>
        query.getAll("labelIds").every((label) => labelIds.includes(label)) &&
        (query.get("includeSpamTrash") === "true" || !labelIds.includes("TRASH")) &&
        Object.values(headers).some((value) => value.includes(query.get("q") ?? ""));
      return page(
        "messages",
        [...messages.values()].filter(fits).map(({ id, threadId }) => ({ id, threadId })),
        query,
      );
    },
    "GET /messages/(?<id>\\w+)": ({ id, format }) => view(found(messages.get(id)), format),
    "GET /messages/(?<id>\\w+)/attachments/(?<at>\\d+)-\\w+": ({ id, at }) => ({
      data: found(messages.get(id)?.parts[at]).bytes.toString("base64url"),
    }),
    "GET /threads/(?<id>\\w+)": ({ id, format }) =>
      found(inThread(id)[0]) && { id, messages: inThread(id).map((message) => view(message, format)) },
    "POST /(?<kind>messages|threads)/(?<id>\\w+)/(?<verb>modify|trash|untrash)": relabel,
    "POST /messages/send": async ({ body }) => view(await storeRaw(body, "SENT")),
    "GET /drafts": ({ query }) =>
      page(
        "drafts",
        [...drafts.keys()].map((id) => ({ id })),
        query,
      ),
    "GET /drafts/(?<id>[\\w-]+)": ({ id, format }) => ({
      id,
      message: view(found(messages.get(drafts.get(id))), format),
    }),
    "POST /drafts": ({ body }) => saveDraft(`r-${++count}`, body.message),
    "PUT /drafts/(?<id>[\\w-]+)": ({ id, body }) => found(drafts.has(id)) && saveDraft(id, body.message),
    async "POST /drafts/send"({ body }) {
      const saved = found(messages.get(drafts.get(body.id)));
      const sent = await storeRaw(body.message ?? saved, "SENT");
      drafts.delete(body.id);
      messages.delete(saved.id);
      return view(sent);
    },
  };

  function serve(request) {
    const { method, path, query } = request;
    const line = `${method} ${found(/^(?:\/upload)?\/gmail\/v1\/users\/me(\/.*)$/.exec(path))[1]}`;
    const format = query.get("format") ?? "full";
    const [, price] = PRICES.find(([pattern]) => pattern.test(`${line} ${format}`));
    if (price > gmail.unitsLeft) throw quotaError();
    gmail.unitsLeft -= price;
    for (const [route, handle] of Object.entries(routes)) {
      const match = new RegExp(`^${route}$`).exec(line);
      if (match) return handle({ ...match.groups, query, body: withMedia(request), format });
    }
    return found(undefined);
  }

  const gmail = await startGoogle(serve, ({ method }) => method !== "GET");
  return Object.assign(gmail, {
    messages,
    drafts,
    unitsLeft: UNITS_A_MINUTE,
    /** Lets a minute pass, which makes the quota whole again. */
    nextMinute: () => Object.assign(gmail, { unitsLeft: UNITS_A_MINUTE }),
    /** Gmail forgets its history after about a week, and sometimes sooner. */
    oldestHistoryId: 0,
    /** Changes a message's labels as a person would. */
    relabel: (id, body) => relabel({ kind: "messages", id, body }),
    /** Each mail that left, parsed. */
    sent: [],
    /** Whether it strips our own header, which nobody has confirmed that Gmail keeps. */
    dropsHeaders: false,
    receive: ({ headers, parts = [partOf("text/plain", "Hello")], ...rest } = {}) =>
      store({
        labelIds: ["INBOX", "UNREAD"],
        headers: {
          From: "Ada <ada@acme.example>",
          To: OWNER,
          Subject: "Invoice 7",
          "Message-Id": `<${newId()}@acme.example>`,
          ...headers,
        },
        parts,
        ...rest,
      }),
    /** As a person would, in Gmail. */
    editDraft: (id, source) => saveDraft(id, { raw: Buffer.from(source).toString("base64url") }),
  });
}
