import { z } from "zod";
import { text } from "../../../platform/input.ts";
import { type Plan, refuse } from "../method.ts";
import { accountTitle, fetchAccount } from "./accounts.ts";
import { fromMicros, inAccount, pickCustomer, read, recordId, write } from "./api.ts";
import { containing, literal, queryText } from "./gaql.ts";
import { about, fetchBudget, fetchCampaign, formatBudget, requireUpdated, searchCampaigns, update } from "./records.ts";

export const listCampaigns = read({
  summary: "List campaigns, with their budgets",
  input: inAccount.extend({
    status: z.enum(["ENABLED", "PAUSED", "REMOVED"]).optional().describe("Without it, all but the removed"),
    nameContains: queryText.optional(),
    pageToken: text(2000).optional(),
  }),
  output: z.object({
    currency: z.string(),
    campaigns: z.array(
      z.object({
        campaignId: z.string(),
        name: z.string(),
        status: z.string(),
        channel: z.string().nullable(),
        budgetId: z.string().nullable(),
        budget: z
          .object({ name: z.string(), amount: z.string(), period: z.enum(["daily", "total"]), shared: z.boolean() })
          .nullable(),
      }),
    ),
    nextPageToken: z.string().nullable(),
  }),
  async run({ status, nameContains, pageToken, ...input }, context) {
    const customer = pickCustomer(input, context);
    const conditions = [
      status ? `campaign.status = ${literal(status)}` : "campaign.status != 'REMOVED'",
      nameContains && `campaign.name LIKE ${containing(nameContains)}`,
    ];
    const [{ currency }, { rows, nextPageToken }] = await Promise.all([
      fetchAccount(customer),
      searchCampaigns(customer, conditions, pageToken),
    ]);
    const campaigns = rows.map(({ id, advertisingChannelType, budgetId = null, budget, ...rest }) => ({
      ...rest,
      campaignId: id,
      channel: advertisingChannelType ?? null,
      budgetId,
      budget: budget
        ? {
            name: budget.name,
            amount: fromMicros(budget.micros),
            period: budget.isTotal ? ("total" as const) : ("daily" as const),
            shared: budget.campaigns > 1,
          }
        : null,
    }));
    return { currency, campaigns, nextPageToken };
  },
});

const statusMethod = (status: "PAUSED" | "ENABLED", summary: string) =>
  write({
    summary,
    class: status === "PAUSED" ? "medium" : "high",
    input: inAccount.extend({ campaignId: recordId }),
    output: z.object({ campaignId: z.string(), status: z.string() }),
    seen: z.object({ customerId: z.string(), campaignId: z.string() }),
    async plan({ campaignId, ...input }, context) {
      const customer = pickCustomer(input, context);
      const [account, campaign] = await Promise.all([fetchAccount(customer), fetchCampaign(customer, campaignId)]);
      if (campaign.status === status) throw refuse(`Campaign ${campaignId} is ${status.toLowerCase()} already.`);
      const facts: Plan["facts"] = [
        ["Account", accountTitle(account)],
        ["Campaign", `${campaign.name} (${campaignId})`],
      ];
      let sentence = `${status === "PAUSED" ? "Pause" : "Resume"} the campaign ${campaign.name}`;
      // Approval to resume depends on the budget, so the plan includes it. A pause must go ahead even if the budget
      // changed.
      if (status === "ENABLED" && campaign.budgetId) {
        const budget = campaign.budget ?? (await fetchBudget(customer, campaign.budgetId));
        const amount = formatBudget(budget, account.currency);
        sentence += `, with a ${budget.campaigns > 1 ? "shared " : ""}budget of ${amount}`;
        facts.push(["Budget", amount]);
      }
      return {
        sentence,
        facts,
        steps: [update(customer, "campaigns", campaignId, "status", status)],
        about: about(customer),
        seen: { customerId: customer.id, campaignId },
      };
    },
    result(answer, { seen: { campaignId } }) {
      requireUpdated(answer);
      return { campaignId, status };
    },
    async check({ look, seen: { customerId, campaignId } }) {
      const now = await fetchCampaign({ id: customerId, look }, campaignId);
      return now.status === status ? { campaignId, status } : undefined;
    },
  });

export const pauseCampaign = statusMethod("PAUSED", "Pause a campaign");
export const resumeCampaign = statusMethod("ENABLED", "Resume a paused campaign, which then spends its budget");
