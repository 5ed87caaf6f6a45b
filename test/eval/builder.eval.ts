// `npm run eval`. The score is the number of tasks that pass.
import { expect, test } from "vitest";
import { sharedProduct } from "../support/product.ts";
import { besideFinance } from "../support/sample.ts";
import { attempt, tasks } from "./tasks.ts";

const { EVAL_PROVIDER: provider = "anthropic", EVAL_ADDRESS: address, EVAL_MODEL: model, EVAL_KEY: key } = process.env;
const product = sharedProduct("sqlite");

const lineOf = ({ kind, status, title, text, error, handover }) =>
  `${status ?? kind}: ${title ?? text ?? error?.message ?? handover.for}`;

test.for(tasks)("$name", async ({ ask, passed }) => {
  const org = await besideFinance(product);
  await org.admin.ok("PUT", `${org.base}/model`, { provider, address, model, key });
  const entries = await attempt(org, await ask(org));
  expect(await passed(org), `\n${entries.map(lineOf).join("\n")}\nThe end state`).toBe(true);
});
