// The tax rules of bookkeeping 2.0, from the tables in sevDesk's API description. Rules 15, 16 and 22 are not in those
// tables, but sevDesk's receipt guidance offers them for accounts such as deposits.

import { refuse } from "../method.ts";

/** A kind of document. Advance, partial and final invoices take fewer rules than other invoices. */
export type Use = "expense" | "income" | "invoice" | "advance" | "final";

interface TaxRule {
  name: string;
  uses: Use[];
  /** In percent. Without this, the rate is that of the customer's country. */
  rates?: number[];
  /** Whether a small business (§19 UStG) may use the rule: "only" if nobody else may. */
  small?: "only" | "too";
}

export const GERMAN_RATES = [0, 7, 19];
const REVENUE: Use[] = ["income", "invoice", "final"];

const TAX_RULES: Record<string, TaxRule> = {
  1: { name: "taxable sales", uses: [...REVENUE, "advance"], rates: GERMAN_RATES },
  2: { name: "export", uses: REVENUE, rates: [0] },
  3: { name: "supply within the EU", uses: REVENUE, rates: GERMAN_RATES },
  4: { name: "exempt under §4", uses: REVENUE, rates: [0] },
  5: { name: "reverse charge under §13b", uses: REVENUE, rates: [0] },
  8: { name: "purchase within the EU", uses: ["expense"], rates: GERMAN_RATES },
  9: { name: "input tax deductible", uses: ["expense"], rates: GERMAN_RATES },
  10: { name: "input tax not deductible", uses: ["expense"], rates: [0], small: "too" },
  11: { name: "small business under §19", uses: [...REVENUE, "advance"], rates: [0], small: "only" },
  12: { name: "reverse charge, deductible", uses: ["expense"], rates: [0] },
  13: { name: "reverse charge, not deductible", uses: ["expense"], rates: [0], small: "too" },
  14: { name: "reverse charge within the EU", uses: ["expense"], rates: [0] },
  15: { name: "tax payment or refund", uses: ["expense", "income"], rates: [0], small: "too" },
  16: { name: "expense that is not taxable", uses: ["expense"], rates: [0], small: "too" },
  17: { name: "not taxable in Germany", uses: ["income", "invoice"], rates: [0] },
  18: { name: "One Stop Shop, goods", uses: ["invoice"] },
  19: { name: "One Stop Shop, electronic services", uses: ["invoice"] },
  20: { name: "One Stop Shop, other services", uses: ["invoice"] },
  21: { name: "reverse charge under §18b", uses: ["invoice"], rates: [0] },
  22: { name: "income that is not taxable", uses: ["income"], rates: [0], small: "too" },
};

export const USE_NAMES: Record<Use, string> = {
  expense: "an expense",
  income: "an income voucher",
  invoice: "an invoice",
  advance: "an advance or partial invoice",
  final: "a final invoice",
};

/** A rule that may be chosen, with its rates in percent. Without `taxRates`, they are not known in advance. */
export interface Choice {
  taxRuleId: string;
  taxRates: number[] | undefined;
}

export const either = (items: unknown[]) =>
  new Intl.ListFormat("en-GB", { type: "disjunction" }).format(items.map(String));

export const describeChoices = (choices: Choice[]) =>
  choices
    .map(
      ({ taxRuleId, taxRates }) =>
        `${taxRuleId} (${TAX_RULES[taxRuleId]?.name}${taxRates ? `, at ${either(taxRates)}%` : ""})`,
    )
    .join("; ");

/** The rules for this kind of document. `isSmall` is undefined if it is not known whether the business is small. */
export const choicesFor = (use: Use, isSmall: boolean | undefined): Choice[] =>
  Object.entries(TAX_RULES)
    .filter(
      ([, { uses, small }]) => uses.includes(use) && (isSmall ? small : isSmall === undefined || small !== "only"),
    )
    .map(([taxRuleId, { rates }]) => ({ taxRuleId, taxRates: rates }));

export const allowsRate = ({ taxRates }: Choice, rate: string | undefined) =>
  rate === undefined || (taxRates?.includes(Number(rate)) ?? true);

/** A draft's tax rule, and the rate of each of its positions. */
export interface Taxed {
  taxRuleId?: string | undefined;
  positions: { taxRate?: string | undefined }[];
}

/** Refuses a rule that does not fit the document or the business, and a rate that does not fit the rule. */
export function checkRuleAndRates({ taxRuleId, positions }: Taxed, use: Use, isSmall: boolean | undefined): void {
  const choices = choicesFor(use, isSmall);
  const chosen = choices.find((each) => each.taxRuleId === taxRuleId);
  if (!chosen) {
    const fitsOthers = choicesFor(use, undefined).some((each) => each.taxRuleId === taxRuleId);
    const business =
      isSmall || fitsOthers
        ? ` This sevDesk account is ${isSmall ? "" : "not "}that of a small business (§19 UStG).`
        : "";
    const message = `Tax rule ${taxRuleId} cannot be used here.${business} The tax rule of ${USE_NAMES[use]} is one of: ${describeChoices(choices)}.`;
    throw refuse(message, { choices });
  }
  for (const [index, { taxRate }] of positions.entries()) {
    if (allowsRate(chosen, taxRate)) continue;
    const others = choices.filter((each) => allowsRate(each, taxRate));
    const instead = others.length > 0 ? ` That rate needs one of these rules: ${describeChoices(others)}.` : "";
    const message = `Position ${index + 1} has ${Number(taxRate)}% tax, but tax rule ${taxRuleId} allows only ${either(chosen.taxRates ?? [])}%.${instead}`;
    throw refuse(message, { choices });
  }
}
