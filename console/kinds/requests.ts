// A write's request is an HTTP request, a built-in's planned request, a SQL statement or an MCP tool call. The API does
// not tag which, so this file tells them apart by their fields, and no other file needs to.
// It does not import the kinds' screens, which would add them all to the small bundle that the approval pages load.
import type { Write } from "../api.ts";

type Request = NonNullable<Write["request"]>;
type HttpRequest = Pick<Extract<Request, { url: string }>, "method" | "url" | "headers" | "body">;

/** The facts that a built-in's guard found at the provider, and the files that the write would send. */
export type Findings = Pick<Extract<Request, { plan: unknown }>["plan"], "facts" | "files">;

/** Everything that the approval pages show of a request, whatever its type. */
export interface RequestView {
  /** The exact text of each request that the write sends, in the order of sending. */
  texts: string[];
  /** Sentences that explain how to read `texts`. */
  notes: string[];
  /** Where the request goes, if the request has a URL of its own. */
  address?: { host: string; route: string };
  /** If present, approvers see these in place of the caller's input. */
  findings?: Findings;
  /** Whether Countersign can ask the provider what became of a write whose outcome is unknown. */
  canCheckOutcome?: boolean;
}

const BASE64_NOTE = "The body is binary data, shown here in base64.";
const STEPS_NOTE =
  "These requests are sent in order. A placeholder in double braces is filled in from the previous answer.";

function formatMessage(firstLine: string, headers: Record<string, string> = {}, body?: string): string {
  const headerLines = Object.entries(headers).map((pair) => pair.join(": "));
  return [firstLine, ...headerLines, ...(body === undefined ? [] : ["", body])].join("\n");
}

const formatHttp = ({ method, url, headers, body }: HttpRequest) => formatMessage(`${method} ${url}`, headers, body);

/** A write whose contents were erased has no request, and gets an empty view. */
export function viewRequest(request: Write["request"]): RequestView {
  if (!request) return { texts: [], notes: [] };
  if ("sql" in request) {
    const values = request.values.map((value, index) => `$${index + 1} = ${JSON.stringify(value)}`);
    return { texts: [[request.sql, "", ...values].join("\n")], notes: [] };
  }
  if ("tool" in request) {
    const body = request.argumentsJson ?? JSON.stringify(request.arguments, null, 2);
    return { texts: [formatMessage(request.tool, request.headers, body)], notes: [] };
  }
  const plan = "plan" in request ? request.plan : undefined;
  const earlier = plan?.earlier ?? [];
  const { host, pathname } = new URL(request.url);
  return {
    texts: [...earlier, request].map(formatHttp),
    notes: [...(request.bodyEncoding ? [BASE64_NOTE] : []), ...(earlier.length > 0 ? [STEPS_NOTE] : [])],
    address: { host, route: `${request.method} ${pathname}` },
    findings: plan,
    canCheckOutcome: plan !== undefined,
  };
}
