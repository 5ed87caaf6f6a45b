// A built-in's write is sent only if its guard plans it again exactly. That must hold across an upgrade too.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { connectors } from "../src/kinds/registry.ts";
import { offlineTarget, PLANS_FILE, WRITES } from "./releases/plans.ts";

const plans = JSON.parse(gunzipSync(readFileSync(PLANS_FILE)));

test.each(WRITES.map((write, index) => [...write, plans[index]]))(
  "a %s.%s that release 0.1.0 planned passes its guard, unless its input differs (%#)",
  async (kind, _method, input, planned) => {
    const confirm = (given) => connectors[kind].guards.confirm(planned, given, offlineTarget(), "wr_waiting");
    await expect(confirm(input)).resolves.toBeUndefined();
    const field = { gmail: "html", images: "prompt", sevdesk: "deliveryDate" }[kind];
    await expect(confirm({ ...input, [field]: "2026-12-01" })).rejects.toMatchObject({ code: "guard_refused" });
  },
);
