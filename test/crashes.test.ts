import { describe, expect, test } from "vitest";
import { working } from "./support/organization.ts";
import { ENGINES, sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";

describe.each(ENGINES)("stopping and failing, on %s", (engine) => {
  const product = sharedProduct(engine, {
    COUNTERSIGN_LIMIT_UPSTREAM_SECONDS: "3",
    COUNTERSIGN_LIMIT_LEASE_GRACE_SECONDS: "1",
  });

  /** Approves, and returns once the system has the first write and is keeping its answer back. */
  async function midSend(org, writes) {
    const arrived = Promise.withResolvers();
    org.system.answer = (_request, response) => arrived.resolve(response);
    const seen = writes.map(({ writeId, digest }) => ({ writeId, digest }));
    const deciding = org.admin
      .post(`${org.base}/writes/decide`, { verdict: "approved", writes: seen })
      .catch((error) => error);
    const response = await arrived.promise;
    org.system.answerAsUsual();
    return { response, deciding };
  }

  test("a pending write survives kill -9, and is then sent once", async () => {
    const org = await working(product);
    const write = await org.pay();
    await product.restart("SIGKILL");
    expect(await org.write(write)).toMatchObject({ status: "pending", digest: write.digest });
    expect((await org.approve(write)).body.status).toBe("sent");
    expect(org.system.writes()).toHaveLength(1);
  });

  test("a kill mid-send gives unknown and no resend, and the write approved behind it goes on", async () => {
    const org = await working(product);
    const [cut, behind] = [await org.pay(1), await org.pay(2)];
    await midSend(org, [cut, behind]);
    await product.restart("SIGKILL");
    // A shared store must wait for the lease, since another node may be the one that is sending.
    expect((await org.write(cut)).status).toMatch(engine === "sqlite" ? /^unknown$/ : /^(sending|unknown)$/);

    await expect.poll(async () => (await org.write(behind)).status).toBe("sent");
    expect((await org.write(cut)).status).toBe("unknown");
    await product.restart("SIGKILL");
    expect((await org.approve(cut)).body.code).toBe("already_decided");
    expect(org.system.writes().map(({ body }) => JSON.parse(body).amount)).toEqual([1, 2]);
  });

  test("an orderly stop lets a send in progress end, and leaves the write behind it for the next start", async () => {
    const org = await working(product);
    const [write, behind] = [await org.pay(1), await org.pay(2)];
    const { response, deciding } = await midSend(org, [write, behind]);
    const stopped = product.stop("SIGTERM");
    await expect
      .poll(() =>
        fetch(`${product.url}/healthz`).then(
          () => "open",
          () => "closed",
        ),
      )
      .toBe("closed");
    json(response, 201, {});
    expect((await deciding).results.map((result) => result.write.status)).toEqual(["sent", "approved"]);
    expect((await stopped).code).toBe(0);
    expect(org.system.writes()).toHaveLength(1);
    await product.restart();
    expect((await org.write(write)).status).toBe("sent");
    await expect.poll(async () => (await org.write(behind)).status).toBe("sent");
    expect(org.system.writes().map(({ body }) => JSON.parse(body).amount)).toEqual([1, 2]);
  });

  test("while the log cannot be written, no result is returned and no write is held or sent", async () => {
    const org = await working(product);
    const write = await org.pay();
    await product.store.sql("alter table log rename to log_away");
    const answers = [await org.read(), await org.call("pay", { body: { amount: 2 } }), await org.approve(write)];
    await product.store.sql("alter table log_away rename to log");

    expect(answers.map(({ status, body }) => [status, body.code])).toEqual(Array(3).fill([500, "internal"]));
    expect(org.system.writes()).toEqual([]);
    expect((await org.admin.get(`${org.base}/writes?status=pending`)).items).toMatchObject([
      { writeId: write.writeId },
    ]);
  });

  test("it is alive but not ready while its store does not answer", async () => {
    const statuses = () =>
      Promise.all(["healthz", "readyz"].map(async (path) => (await fetch(`${product.url}/${path}`)).status));
    await product.store.sql("alter table settings rename to settings_away");
    expect(await statuses()).toEqual([200, 503]);
    await product.store.sql("alter table settings_away rename to settings");
    expect(await statuses()).toEqual([200, 200]);
  });
});
