import { html } from "hono/html";

export interface Received {
  at: string;
  method: string;
  path: string;
  body: string;
  status: number;
}

const row = ({ at, method, path, body, status }: Received) => html`
  <tr class="${method === "GET" ? "read" : "write"}">
    <td>${at.slice(11, 19)}</td>
    <td>${method === "GET" ? "Read" : "Write"}</td>
    <td><code>${method} ${path}</code>${body && html`<pre>${body}</pre>`}</td>
    <td>${status}</td>
  </tr>`;

/**
 * The page that lists received requests, newest first. A person can check here that a waiting write has not arrived.
 */
export const page = (received: Received[], dropsDueDate: boolean) => html`<!doctype html>
<html lang="en">
  <meta charset="utf-8" />
  <meta name="viewport" content="width=device-width" />
  <meta http-equiv="refresh" content="3" />
  <title>Sample finance system</title>
  <style>
    :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
    body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; }
    table { width: 100%; border-collapse: collapse; }
    th, td { padding: 0.5rem; border-bottom: 1px solid #8884; text-align: left; vertical-align: top; }
    pre { margin: 0.25rem 0 0; white-space: pre-wrap; overflow-wrap: anywhere; }
    .write { background: #f5a62326; }
  </style>
  <h1>Sample finance system</h1>
  <p>
    Requests received: ${received.length}. Writes among them: ${received.filter(({ method }) => method !== "GET").length}.
    Its description is at <a href="/openapi.json">/openapi.json</a>.
  </p>
  <form method="post" action="/due-date">
    <p>
      Invoices come ${dropsDueDate ? "without" : "with"} <code>due_date</code>.
      <button>${dropsDueDate ? "Put due_date back" : "Drop due_date"}</button>
    </p>
  </form>
  <table>
    <tr><th>Time (UTC)</th><th>Kind</th><th>Request</th><th>Answer</th></tr>
    ${received.toReversed().map(row)}
  </table>
</html>`;
