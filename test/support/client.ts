export const PASSWORD = "a long test password";

/** Speaks to the HTTP API. Each answer is `{status, body, headers}`, and `ok` gives the body of one that must succeed. */
export function clientOf(server, headers = () => ({})) {
  async function request(method, path, body, extraHeaders) {
    const response = await fetch(server.url + (path.startsWith("/api/") ? path : `/api/v1${path}`), {
      method,
      headers: { "content-type": "application/json", ...headers(), ...extraHeaders },
      body: typeof body === "string" || body === undefined ? body : JSON.stringify(body),
    });
    return { status: response.status, body: await response.json(), headers: response.headers };
  }
  async function ok(method, path, body) {
    const answer = await request(method, path, body);
    if (answer.status !== 200)
      throw new Error(`${method} ${path} answered ${answer.status}: ${JSON.stringify(answer.body)}`);
    return answer.body;
  }
  return {
    request,
    ok,
    get: (path) => ok("GET", path),
    post: (path, body = {}) => ok("POST", path, body),
    /** The error's code, or "ok". */
    code: (...args) => request(...args).then((answer) => (answer.status === 200 ? "ok" : answer.body.code)),
  };
}

export const withToken = (server, token) => ({
  ...clientOf(server, () => ({ authorization: `Bearer ${token}` })),
  token,
});

export async function signIn(server, email, password = PASSWORD) {
  const { status, body, headers } = await clientOf(server).request("POST", "/api/auth/sign-in/email", {
    email,
    password,
  });
  if (status !== 200) throw new Error(`Signing in answered ${status}: ${body.message}`);
  const cookie = headers
    .getSetCookie()
    .map((line) => line.split(";")[0])
    .join("; ");
  return { ...clientOf(server, () => ({ cookie, origin: server.publicUrl ?? server.url })), cookie, email };
}
