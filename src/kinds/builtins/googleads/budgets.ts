// A budget changes only in the account's currency, within the cap, and from the amount that the approver saw. The
// approver is shown every campaign that uses the budget.
import { z } from "zod";
import { type Plan, refuse } from "../method.ts";
import { decimal, toUnits } from "../money.ts";
import { counted, shortList } from "../wording.ts";
import { accountTitle, fetchAccount } from "./accounts.ts";
import { type Customer, fromMicros, inAccount, PLACES, pickCustomer, recordId, type Settings, write } from "./api.ts";
import { literal } from "./gaql.ts";
import {
  about,
  type Budget,
  fetchBudget,
  fetchCampaign,
  formatBudget,
  requireUpdated,
  searchCampaigns,
  update,
} from "./records.ts";

function parseMicros(amount: string, currency: string): bigint {
  const { maximumFractionDigits = 2 } = new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions();
  const micros = toUnits(amount, PLACES) ?? 0n;
  if (micros <= 0n) throw refuse("A budget must be more than zero. To stop spending, use pauseCampaign.");
  if (toUnits(amount, maximumFractionDigits) === undefined)
    throw refuse(`An amount in ${currency} has at most ${maximumFractionDigits} decimal places.`);
  return micros;
}

function requireWithinCap(before: bigint, after: bigint, { maxChangePercent, maxChangeAmount }: Settings): void {
  const [low, high] = before < after ? [before, after] : [after, before];
  const data = { amountNow: fromMicros(before) };
  const beyond = (cap: string) =>
    refuse(`This change is beyond the cap of ${cap}. Check the amount, or ask an Admin to raise the cap.`, data);
  if (low === high) throw refuse("The budget has this amount already.", data);
  if ((high - low) * 100n > low * BigInt(maxChangePercent)) throw beyond(`${maxChangePercent}% of the lower amount`);
  if (maxChangeAmount && high - low > (toUnits(maxChangeAmount, PLACES) ?? 0n)) throw beyond(maxChangeAmount);
}

async function campaignsUsing(customer: Customer, budgetId: string, { campaigns: expected }: Budget) {
  const resourceName = `customers/${customer.id}/campaignBudgets/${budgetId}`;
  const conditions = [`campaign.campaign_budget = ${literal(resourceName)}`, "campaign.status != 'REMOVED'"];
  const { rows, nextPageToken } = await searchCampaigns(customer, conditions);
  const found = rows.filter((row) => row.budgetId === budgetId && row.status !== "REMOVED");
  if (nextPageToken || found.length < expected)
    throw refuse("Not every campaign that shares this budget could be listed. Change it in Google Ads.");
  return found;
}

const seen = z.object({
  customerId: z.string(),
  budgetId: z.string(),
  amount: z.string(),
  previousAmount: z.string(),
  currency: z.string(),
  campaignIds: z.array(z.string()),
});

export const setBudget = write({
  summary: "Set the amount of a campaign's budget",
  description: "It changes for every campaign that shares the budget. If the amount moves meanwhile, nothing is sent.",
  class: "high",
  money: true,
  input: inAccount
    .extend({
      campaignId: recordId.optional(),
      budgetId: recordId.optional().describe("Or the budget itself"),
      amount: decimal(PLACES).describe(
        'The new amount, such as "60.00", not micros. Per day, unless its period is total.',
      ),
      currency: z
        .string()
        .regex(/^[A-Z]{3}$/, "must be a currency code, such as EUR")
        .describe("It must be the account's"),
    })
    .refine(({ campaignId, budgetId }) => !campaignId !== !budgetId, "needs either campaignId or budgetId"),
  output: seen,
  seen,
  async plan({ campaignId, amount, currency, ...input }, context) {
    const customer = pickCustomer(input, context);
    const account = await fetchAccount(customer);
    if (currency !== account.currency)
      throw refuse(`This account's currency is not ${currency}. Nothing is converted.`, { currency: account.currency });
    const micros = parseMicros(amount, currency);
    const budgetId = campaignId ? (await fetchCampaign(customer, campaignId)).budgetId : input.budgetId;
    if (!budgetId) throw refuse(`Campaign ${campaignId} has no budget. Give it one in Google Ads.`);
    const budget = await fetchBudget(customer, budgetId);
    requireWithinCap(budget.micros, micros, context.settings);
    const campaigns = await campaignsUsing(customer, budgetId, budget);

    const names = shortList(campaigns.map(({ name }) => name));
    const whose =
      campaigns.length > 1
        ? `shared by ${counted(campaigns.length, "campaign")} (${names})`
        : `of ${names || "no campaign"}`;
    const [previousAmount, after] = [fromMicros(budget.micros), formatBudget({ ...budget, micros }, currency)];
    const facts: Plan["facts"] = [
      ["Account", accountTitle(account)],
      ["Budget", `${budget.name || "Unnamed"} (${budgetId})`],
      ["Now", formatBudget(budget, currency)],
      ["New", after],
      [
        "Campaigns",
        campaigns.map(({ id, name, status }) => `${name} (${id}, ${status.toLowerCase()})`).join("\n") || "None",
      ],
    ];
    // Google charges up to 30.4 times the daily amount in a month.
    if (!budget.isTotal) facts.push(["Most in a month", `${fromMicros((micros * 304n) / 10n)} ${currency}`]);
    const field = budget.isTotal ? "totalAmountMicros" : "amountMicros";
    return {
      sentence: `${micros > budget.micros ? "Raise" : "Lower"} the budget ${whose} from ${previousAmount} to ${after}`,
      facts,
      steps: [update(customer, "campaignBudgets", budgetId, field, String(micros))],
      about: about(customer),
      seen: {
        customerId: customer.id,
        budgetId,
        amount: fromMicros(micros),
        previousAmount,
        currency,
        campaignIds: campaigns.map(({ id }) => id),
      },
    };
  },
  result(answer, context) {
    requireUpdated(answer);
    return context.seen;
  },
  async check({ look, seen: planned }) {
    const { micros } = await fetchBudget({ id: planned.customerId, look }, planned.budgetId);
    return fromMicros(micros) === planned.amount ? planned : undefined;
  },
});
