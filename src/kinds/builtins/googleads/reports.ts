import { z } from "zod";
import { jsonNumber, text } from "../../../platform/input.ts";
import { valueAt } from "../../../platform/json.ts";
import { QUERY_LENGTH, REPORT_ROWS } from "../google/limits.ts";
import { fetchAccount } from "./accounts.ts";
import { fromMicros, inAccount, int64, pickCustomer, read, recordId, search } from "./api.ts";
import { bindValues, literal, queryValue, where } from "./gaql.ts";

const anyRow = z.record(z.string(), z.unknown());

export const query = read({
  summary: "Run a query in the Google Ads Query Language",
  description: "Rows come as Google gives them: camelCase, integers as strings, money in micros, and zeros left out.",
  input: inAccount.extend({
    query: text(QUERY_LENGTH).describe("Such as: SELECT campaign.id FROM campaign WHERE campaign.name = :name"),
    values: z.record(z.string(), queryValue).default({}).describe("For each :name. They are quoted for you."),
    pageToken: text(2000).optional(),
  }),
  output: z.object({ rows: z.array(anyRow), nextPageToken: z.string().nullable() }),
  run: (input, context) =>
    search(pickCustomer(input, context), anyRow, bindValues(input.query, input.values), input.pageToken),
});

/** For each report level: its resource, and the fields that give a row's id and name. */
const LEVELS = {
  account: ["customer", "customer.id", "customer.descriptive_name"],
  campaign: ["campaign", "campaign.id", "campaign.name"],
  adGroup: ["ad_group", "ad_group.id", "ad_group.name"],
  keyword: ["keyword_view", "ad_group_criterion.criterion_id", "ad_group_criterion.keyword.text"],
  searchTerm: ["search_term_view", "search_term_view.resource_name", "search_term_view.search_term"],
} as const;

const METRICS = ["impressions", "clicks", "cost_micros", "conversions", "conversions_value"];
/** Google stores these metrics as doubles, however many digits it prints. */
const estimate = jsonNumber.transform(Number).default(0);
const metrics = z.object({
  impressions: int64.default("0"),
  clicks: int64.default("0"),
  costMicros: int64.default("0"),
  conversions: estimate,
  conversionsValue: estimate,
});

function textAt(row: unknown, field: string): string | null {
  const path = field.replace(/_(\w)/g, (_found, letter: string) => letter.toUpperCase());
  return valueAt(row, path)?.toString() ?? null;
}

export const report = read({
  summary: "Report impressions, clicks, cost and conversions, costliest first",
  input: inAccount
    .extend({
      from: z.iso.date().describe("The first day, in the account's time zone"),
      to: z.iso.date().describe("The last day"),
      level: z.enum(["account", "campaign", "adGroup", "keyword", "searchTerm"]).default("campaign"),
      campaignId: recordId.optional(),
      byDay: z.boolean().default(false),
      limit: z.int().min(1).max(REPORT_ROWS.most).default(REPORT_ROWS.usual),
    })
    .refine(({ from, to }) => from <= to, { path: ["to"], error: "must not be before from" })
    .refine(({ level, campaignId }) => level !== "account" || !campaignId, {
      path: ["campaignId"],
      error: "does not go with the level account",
    }),
  output: z.object({
    currency: z.string(),
    rows: z.array(
      z.object({
        id: z.string().nullable(),
        name: z.string().nullable(),
        campaignId: z.string().nullable(),
        date: z.string().nullable(),
        impressions: z.number(),
        clicks: z.number(),
        cost: z.string(),
        conversions: z.number(),
        conversionsValue: z.string(),
      }),
    ),
    more: z.boolean().describe("Whether the limit cut rows off"),
  }),
  async run({ from, to, level, campaignId, byDay, limit, ...input }, context) {
    const customer = pickCustomer(input, context);
    const [resource, id, name] = LEVELS[level];
    const fields = new Set<string>([id, name, ...METRICS.map((metric) => `metrics.${metric}`)]);
    if (level !== "account") fields.add("campaign.id");
    if (byDay) fields.add("segments.date");
    const conditions = where(
      `segments.date BETWEEN ${literal(from)} AND ${literal(to)}`,
      campaignId && `campaign.id = ${campaignId}`,
    );
    const gaql = `SELECT ${[...fields].join(", ")} FROM ${resource}${conditions} ORDER BY metrics.cost_micros DESC LIMIT ${limit + 1}`;
    const [{ currency }, page] = await Promise.all([fetchAccount(customer), search(customer, anyRow, gaql)]);
    const rows = page.rows.slice(0, limit).map((row) => {
      const found = metrics.parse(row.metrics ?? {});
      return {
        id: textAt(row, id),
        name: textAt(row, name),
        campaignId: textAt(row, "campaign.id"),
        date: textAt(row, "segments.date"),
        impressions: Number(found.impressions),
        clicks: Number(found.clicks),
        cost: fromMicros(found.costMicros),
        conversions: found.conversions,
        conversionsValue: found.conversionsValue.toFixed(2),
      };
    });
    return { currency, rows, more: page.rows.length > limit || page.nextPageToken !== null };
  },
});
