// Reads campaigns and budgets, for the guards and for the list methods.
import { z } from "zod";
import { refuse } from "../method.ts";
import type { Answer, ProviderRequest } from "../provider.ts";
import { type Customer, fromMicros, int64, search } from "./api.ts";
import { where } from "./gaql.ts";

const BUDGET_FIELDS = ["id", "name", "status", "period", "amount_micros", "total_amount_micros", "reference_count"]
  .map((field) => `campaign_budget.${field}`)
  .join(", ");
const CAMPAIGN_FIELDS = ["id", "name", "status", "advertising_channel_type", "campaign_budget"]
  .map((field) => `campaign.${field}`)
  .join(", ");

const budget = z
  .object({
    id: int64.optional(),
    name: z.string().default(""),
    status: z.string().optional(),
    period: z.string().optional(),
    amountMicros: int64.default("0"),
    totalAmountMicros: int64.default("0"),
    referenceCount: int64.default("0"),
  })
  .transform(({ period, amountMicros, totalAmountMicros, referenceCount, ...rest }) => {
    const isTotal = period === "CUSTOM_PERIOD";
    const micros = BigInt(isTotal ? totalAmountMicros : amountMicros);
    return { ...rest, isTotal, micros, campaigns: Number(referenceCount) };
  });
export type Budget = z.infer<typeof budget>;

const campaignRow = z
  .object({
    campaign: z.object({
      id: int64,
      name: z.string().default(""),
      status: z.string(),
      advertisingChannelType: z.string().optional(),
      campaignBudget: z.string().optional(),
    }),
    campaignBudget: budget.optional(),
  })
  .transform(({ campaign: { campaignBudget: resourceName, ...campaign }, campaignBudget }) => ({
    ...campaign,
    budgetId: resourceName?.match(/\d+$/)?.[0] ?? campaignBudget?.id,
    budget: campaignBudget,
  }));
export type Campaign = z.infer<typeof campaignRow>;

export function searchCampaigns(customer: Customer, conditions: (string | undefined)[], pageToken?: string) {
  const query = `SELECT ${CAMPAIGN_FIELDS}, ${BUDGET_FIELDS} FROM campaign${where(...conditions)} ORDER BY campaign.id`;
  return search(customer, campaignRow, query, pageToken);
}

/** Returns a campaign, or refuses if it does not exist or was removed. */
export async function fetchCampaign(customer: Customer, id: string): Promise<Campaign> {
  const found = (await searchCampaigns(customer, [`campaign.id = ${id}`])).rows.find((row) => row.id === id);
  if (!found) throw refuse(`This account has no campaign ${id}. See listCampaigns.`);
  if (found.status === "REMOVED") throw refuse(`Campaign ${id} was removed, and cannot be changed.`);
  return found;
}

export async function fetchBudget(customer: Customer, id: string): Promise<Budget> {
  const query = `SELECT ${BUDGET_FIELDS} FROM campaign_budget WHERE campaign_budget.id = ${id}`;
  const { rows } = await search(customer, z.object({ campaignBudget: budget }), query);
  const found = rows.find(({ campaignBudget }) => campaignBudget.id === id)?.campaignBudget;
  if (!found || found.status === "REMOVED") throw refuse(`This account has no budget ${id}. See listCampaigns.`);
  return found;
}

export const formatBudget = ({ micros, isTotal }: Pick<Budget, "micros" | "isTotal">, currency: string) =>
  `${fromMicros(micros)} ${currency} ${isTotal ? "in total" : "a day"}`;

/**
 * Builds a request that sets one field to an absolute value. The mask names only that field, and the change is atomic.
 */
export const update = (
  customer: Customer,
  kind: string,
  id: string,
  field: string,
  value: string,
): ProviderRequest => ({
  method: "POST",
  path: `/customers/${customer.id}/${kind}:mutate`,
  json: {
    operations: [
      { update: { resourceName: `customers/${customer.id}/${kind}/${id}`, [field]: value }, updateMask: field },
    ],
  },
});

/** Throws unless the response to a mutate request names a changed resource. */
export function requireUpdated({ json }: Answer): void {
  z.object({ results: z.array(z.object({ resourceName: z.string() })).min(1) }).parse(json);
}

/**
 * The plan's `about`. Budgets and campaign statuses depend on each other, so an account's writes are sent one at a
 * time.
 */
export const about = ({ id }: Customer) => `googleads account ${id}`;
