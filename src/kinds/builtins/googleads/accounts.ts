import { z } from "zod";
import { DESCRIBED_ACCOUNTS } from "../google/limits.ts";
import { cutShort, ignoring, quotaWait, readWithinQuota } from "../google/reading-many.ts";
import type { Context } from "../method.ts";
import { shortList } from "../wording.ts";
import { type Customer, int64, read, type Settings, search } from "./api.ts";

const FIELDS = ["id", "descriptive_name", "currency_code", "time_zone", "manager", "test_account"];
const selectFrom = (resource: string) =>
  `SELECT ${FIELDS.map((field) => `${resource}.${field}`).join(", ")} FROM ${resource}`;

const accountRow = z.object({
  descriptiveName: z.string().default(""),
  currencyCode: z.string().default(""),
  timeZone: z.string().default(""),
  manager: z.boolean().default(false),
  testAccount: z.boolean().default(false),
});

const account = z.object({
  customerId: z.string(),
  name: z.string(),
  currency: z.string(),
  timeZone: z.string(),
  manager: z.boolean(),
  test: z.boolean(),
});
export type Account = z.infer<typeof account>;

const toAccount = (customerId: string, found: z.infer<typeof accountRow>): Account => ({
  customerId,
  name: found.descriptiveName,
  currency: found.currencyCode,
  timeZone: found.timeZone,
  manager: found.manager,
  test: found.testAccount,
});

export async function fetchAccount(customer: Customer): Promise<Account> {
  const { rows } = await search(customer, z.object({ customer: accountRow }), selectFrom("customer"));
  return toAccount(customer.id, accountRow.parse(rows[0]?.customer));
}

const hyphenated = (id: string) => id.replace(/^(\d{3})(\d{3})(\d{4})$/, "$1-$2-$3");

export const accountTitle = ({ customerId, name, test }: Account) =>
  `${name || "Account"} (${hyphenated(customerId)}${test ? ", a test account" : ""})`;

async function accessibleIds(look: Customer["look"]): Promise<string[]> {
  const { json } = await look({ path: "/customers:listAccessibleCustomers" });
  const names = z.object({ resourceNames: z.array(z.string().regex(/^customers\/\d+$/)).default([]) }).parse(json);
  return names.resourceNames.map((name) => name.replace("customers/", ""));
}

/** Describes, in words, the accounts that the connection can use. */
export async function accountReached({ look, settings: { customerId, managerId } }: Context<Settings>) {
  if (customerId) return accountTitle(await fetchAccount({ id: customerId, look }));
  if (managerId) return `Every account under ${accountTitle(await fetchAccount({ id: managerId, look }))}`;
  const ids = await accessibleIds(look);
  return `Not pinned: it reaches ${shortList(ids.toSorted().map(hyphenated)) || "no account"}`;
}

export const listAccounts = read({
  summary: "List the accounts that this connection may use",
  input: z.strictObject({}),
  output: z.object({
    accounts: z.array(account),
    otherIds: z.array(z.string()).describe("Listed by Google, but closed, refused or too many to describe"),
    ...quotaWait,
  }),
  async run(_input, { look, note, settings: { customerId, managerId } }) {
    if (customerId) return { accounts: [await fetchAccount({ id: customerId, look })], otherIds: [] };
    if (managerId) {
      const row = z.object({ customerClient: accountRow.extend({ id: int64 }) });
      const { rows } = await search({ id: managerId, look }, row, selectFrom("customer_client"));
      return { accounts: rows.map(({ customerClient }) => toAccount(customerClient.id, customerClient)), otherIds: [] };
    }
    const ids = await accessibleIds(look);
    const describe = (id: string) => fetchAccount({ id, look }).catch(ignoring("no_access", "not_found"));
    const { found: accounts, unread, wait } = await readWithinQuota(ids.slice(0, DESCRIBED_ACCOUNTS), describe);
    if (unread.length > 0) note(cutShort("call again to describe the accounts that are only in otherIds"));
    return { accounts, otherIds: ids.filter((id) => !accounts.some((each) => each.customerId === id)), ...wait };
  },
});
