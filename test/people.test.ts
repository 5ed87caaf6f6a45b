import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { clientOf, PASSWORD, signIn } from "./support/client.ts";
import { newOrganization } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { addUser, ENGINES, newStore, serve, sharedProduct } from "./support/product.ts";

describe.each(ENGINES)("first start, on %s", (engine) => {
  test("only the printed link sets up the first Admin, once, and the store then opens only with its key", async () => {
    const store = await newStore(engine);
    const server = await serve(store);
    onTestFinished(() => server.stop().then(store.remove));
    const secret = /\/setup#(\S+)/.exec(server.printed.stdout)[1];
    const setUp = (fields) =>
      clientOf(server).code("POST", "/setup", {
        secret,
        name: "A",
        email: "a@example.test",
        password: PASSWORD,
        organization: "acme",
        ...fields,
      });

    expect(await setUp({ secret: "guessed" })).toBe("forbidden");
    expect(await setUp({ organization: "Not A Slug" })).toBe("invalid_input");
    const racing = await Promise.all([setUp({}), setUp({ email: "b@example.test", organization: "other" })]);
    expect(racing.toSorted()).toEqual(["invalid_state", "ok"]);
    expect(
      await clientOf(server).code("POST", "/api/auth/sign-up/email", {
        name: "C",
        email: "c@example.test",
        password: PASSWORD,
      }),
    ).toBe("not_found");

    await server.stop();
    await expect(serve(store, { COUNTERSIGN_SECRET_KEY: Buffer.alloc(32).toString("base64") })).rejects.toThrow(
      "encrypted with another key",
    );
    if (store.data) expect(statSync(join(store.data, "secret.key")).mode & 0o777).toBe(0o600);
    else await expect(serve(store, { COUNTERSIGN_SECRET_KEY: "" })).rejects.toThrow("needs a key");
    expect((await (await serve(store)).stop()).stdout).not.toContain("/setup#");
  });
});

describe.each(ENGINES)("people, on %s", (engine) => {
  const product = sharedProduct(engine, { COUNTERSIGN_LIMIT_SIGN_IN_ATTEMPTS: "3" });
  const tryPassword = (email, password, headers) =>
    clientOf(product).request("POST", "/api/auth/sign-in/email", { email, password }, headers);

  test("user add works beside a running server, and user password signs the person out", async () => {
    await addUser(product.store, "Late@Example.test", "first", "Auditor");
    const person = await signIn(product, "late@example.test");
    expect((await person.get("/me")).organizations).toMatchObject([{ name: "first", role: "auditor" }]);

    const setPassword = (email, input) =>
      countersign(["user", "password", "--email", email], { env: product.store.env, input });
    expect(await setPassword(person.email, "short")).toMatchObject({
      code: 1,
      stderr: "password: must have at least 8 characters.\n",
    });
    expect((await setPassword("nobody@example.test", PASSWORD)).stderr).toContain("No account has the address");
    expect((await setPassword(person.email, "ein neues Paßwort\r\n")).code).toBe(0);
    expect(await person.code("GET", "/me")).toBe("unauthenticated");
    expect((await tryPassword(person.email, PASSWORD)).status).toBe(401);
    expect((await tryPassword(person.email, "ein neues Paßwort")).status).toBe(200);
  });

  test("guessing is throttled, in parallel and under any claimed address, and other accounts still sign in", async () => {
    const org = await newOrganization(product);
    const [target, bystander] = [await org.member("reader"), await org.member("reader")];
    const guesses = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((n) =>
        tryPassword(target.email, `guess number ${n}`, { "x-forwarded-for": `192.0.2.${n}` }),
      ),
    );
    expect(guesses.map(({ status }) => status).toSorted()).toEqual([401, 401, 401, 429, 429, 429]);
    const right = await tryPassword(target.email.toUpperCase(), PASSWORD);
    expect([right.body.code, Number(right.headers.get("retry-after")) > 0]).toEqual(["too_many_attempts", true]);
    for (let turn = 0; turn < 4; turn++) expect((await tryPassword(bystander.email, PASSWORD)).status).toBe(200);
  });

  test("the session's cookie is closed to scripts and other sites, and ends on signing out or a new password", async () => {
    const person = await (await newOrganization(product)).member("reader");
    expect((await tryPassword(person.email, PASSWORD)).headers.get("set-cookie")).toMatch(/HttpOnly.*SameSite=Lax/);
    const [second, third] = [await signIn(product, person.email), await signIn(product, person.email)];
    await second.post("/api/auth/sign-out");
    expect([await second.code("GET", "/me"), await third.code("GET", "/me")]).toEqual(["unauthenticated", "ok"]);
    expect(
      await person.code("POST", "/api/auth/change-password", {
        currentPassword: "not the one",
        newPassword: "another password",
      }),
    ).toBe("invalid_input");
    await person.post("/api/auth/change-password", { currentPassword: PASSWORD, newPassword: "another password" });
    expect(await third.code("GET", "/me")).toBe("unauthenticated");
  });

  test("an invitation works once, only for its address, and only while its sender is an Admin", async () => {
    const [org, other] = [await newOrganization(product), await newOrganization(product)];
    const [invited, stranger, sender] = [
      await other.member("reader"),
      await other.member("reader"),
      await org.member("admin"),
    ];
    const invite = async (email, by = org.admin) => {
      const { url, id } = await by.post(`${org.base}/invitations`, { email, role: "writer" });
      return {
        id,
        accept: (caller, fields) =>
          caller.code("POST", "/invitations/accept", { secret: url.split("#")[1], ...fields }),
      };
    };
    const anyone = clientOf(product);
    const account = { name: "Taker", password: "a takeover password" };

    const link = await invite(invited.email);
    expect(await link.accept(stranger)).toBe("invalid_input");
    expect(await link.accept(anyone, account)).toBe("already_exists");
    expect(await link.accept(invited)).toBe("ok");
    expect(await link.accept(invited)).toBe("not_found");
    expect((await invited.get(org.base)).role).toBe("writer");

    const [withdrawn, orphaned] = [await invite("w@example.test"), await invite("o@example.test", sender)];
    await org.admin.ok("DELETE", `${org.base}/invitations/${withdrawn.id}`);
    await org.admin.ok("DELETE", `${org.base}/members/${sender.userId}`);
    expect([await withdrawn.accept(anyone, account), await orphaned.accept(anyone, account)]).toEqual([
      "not_found",
      "not_found",
    ]);
  });

  test("the last Admin stays, and only an Admin creates organizations", async () => {
    const org = await newOrganization(product);
    const { userId } = await org.admin.get("/me");
    expect(await org.admin.code("PATCH", `${org.base}/members/${userId}`, { role: "reader" })).toBe("invalid_state");
    expect(await org.admin.code("DELETE", `${org.base}/members/${userId}`)).toBe("invalid_state");
    expect(await org.admin.code("POST", "/orgs", { name: org.name })).toBe("already_exists");
    expect(await (await org.member("writer")).code("POST", "/orgs", { name: "mine" })).toBe("forbidden");
  });

  test("a member token is shown once, and only its owner revokes it", async () => {
    const org = await newOrganization(product);
    const person = await org.member("writer");
    const token = await org.token("use", person);
    expect(await token.code("GET", org.base)).toBe("ok");
    const { items } = await person.get("/tokens");
    expect(items).toMatchObject([{ state: "active", hint: token.token.slice(-4), lastUsedAt: expect.any(String) }]);
    expect(JSON.stringify(items)).not.toContain(token.token);
    expect(await org.admin.code("POST", `/tokens/${token.id}/revoke`)).toBe("not_found");
    await person.post(`/tokens/${token.id}/revoke`);
    expect(await token.code("GET", org.base)).toBe("unauthenticated");
    expect(await person.code("POST", "/tokens", { scope: "use", expiresAt: "2020-01-01T00:00:00Z" })).toBe(
      "invalid_input",
    );
  });
});
