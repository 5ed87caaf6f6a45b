// sevDesk answers some tax mistakes with a 422. It saves others in a draft, which then cannot be finalized. These
// guards catch both before a person is asked. A check is left out only if sevDesk does not show this token what it
// needs.

import { z } from "zod";
import { CountersignError } from "../../../platform/errors.ts";
import { valueAt } from "../../../platform/json.ts";
import { refuse } from "../method.ts";
import { type Look, rowsOf } from "./lookups.ts";
import {
  allowsRate,
  type Choice,
  checkRuleAndRates,
  choicesFor,
  describeChoices,
  either,
  GERMAN_RATES,
  type Taxed,
  USE_NAMES,
  type Use,
} from "./tax-rules.ts";

const SUGGESTED_ACCOUNTS = 20;
const RATE_WORDS: Record<string, number> = { ZERO: 0, SEVEN: 7, NINETEEN: 19 };

const digits = z.union([z.string(), z.number()]).transform(String);
const accountGuide = z.object({
  accountDatevId: digits,
  accountNumber: digits.nullish(),
  accountName: z.string().nullish(),
  allowedTaxRules: z.array(z.object({ id: digits, taxRates: z.array(digits).nullish() })).nullish(),
  allowedReceiptTypes: z.array(z.string()).nullish(),
});
type Guide = z.infer<typeof accountGuide>;

/** Returns a route's rows, or none if sevDesk does not have the route or does not let this token use it. */
const rowsIfShown = (look: Look, path: string): Promise<unknown[]> =>
  look({ path }).then(rowsOf, (error) =>
    error instanceof CountersignError && [400, 403, 404].includes(Number(error.data.status))
      ? []
      : Promise.reject(error),
  );

const bookkeepingVersion = async (look: Look) =>
  valueAt(await rowsIfShown(look, "/Tools/bookkeepingSystemVersion"), "0.version");

/** Whether the account is a small business's, if sevDesk says. Refuses an account that has no tax rules yet. */
async function isSmallBusiness(look: Look): Promise<boolean | undefined> {
  const [version, clients] = await Promise.all([bookkeepingVersion(look), rowsIfShown(look, "/SevClient")]);
  if (version === "1.0")
    throw refuse(
      "This sevDesk account uses bookkeeping 1.0, which has no tax rules. Drafts can be saved here only under 2.0, so make this one in sevDesk.",
    );
  const flag = valueAt(clients, "0.smallSettlement");
  return flag === undefined || flag === null ? undefined : ["1", "true"].includes(String(flag));
}

/** The choices that the guidance leaves for one account. It can allow fewer rates than the rule itself does. */
function choicesOfAccount({ allowedTaxRules, allowedReceiptTypes }: Guide, use: Use, choices: Choice[]): Choice[] {
  if (allowedReceiptTypes?.length && !allowedReceiptTypes.includes(use === "expense" ? "EXPENSE" : "REVENUE"))
    return [];
  return choices.flatMap(({ taxRuleId, taxRates }) => {
    const rule = allowedTaxRules?.find(({ id }) => id === taxRuleId);
    const listed = rule?.taxRates?.map((word) => RATE_WORDS[word] ?? Number(word));
    return rule ? { taxRuleId, taxRates: taxRates?.filter((rate) => listed?.includes(rate) ?? true) } : [];
  });
}

interface TaxedVoucher extends Taxed {
  positions: { accountDatevId: string; taxRate: string }[];
}

function checkAccounts({ taxRuleId, positions }: TaxedVoucher, use: Use, choices: Choice[], guides: Guide[]): void {
  for (const [index, { accountDatevId, taxRate }] of positions.entries()) {
    const fits = (guide: Guide) =>
      choicesOfAccount(guide, use, choices).some((each) => each.taxRuleId === taxRuleId && allowsRate(each, taxRate));
    const guide = guides.find((each) => each.accountDatevId === accountDatevId);
    if (guide && fits(guide)) continue;

    const own = guide ? choicesOfAccount(guide, use, choices) : [];
    const numbered = guide ? undefined : guides.find((each) => each.accountNumber === accountDatevId);
    const fault = numbered
      ? `is an account's number, and not its id. That account's id is ${numbered.accountDatevId}`
      : own.length > 0
        ? `does not allow tax rule ${taxRuleId} at ${Number(taxRate)}%. It allows: ${describeChoices(own)}`
        : `is not an account that sevDesk offers for ${USE_NAMES[use]}`;
    const accounts = guides
      .filter(fits)
      .slice(0, SUGGESTED_ACCOUNTS)
      .map(({ allowedTaxRules: _rules, allowedReceiptTypes: _types, ...account }) => account);
    const message = `Position ${index + 1}: accountDatevId ${accountDatevId} ${fault}. data.accounts has accounts that allow this rule and rate, and GET /ReceiptGuidance/for${use === "expense" ? "Expense" : "Revenue"} has them all.`;
    throw refuse(message, { choices: own, accounts });
  }
}

export async function checkVoucherTax(look: Look, draft: TaxedVoucher, use: "expense" | "income"): Promise<void> {
  const isSmall = await isSmallBusiness(look);
  checkRuleAndRates(draft, use, isSmall);
  // This route takes no limit, and always returns every account.
  const guides = z.array(accountGuide).parse(await rowsIfShown(look, "/ReceiptGuidance/forAllAccounts"));
  if (guides.length > 0) checkAccounts(draft, use, choicesFor(use, isSmall), guides);
}

const INVOICE_USES: Record<string, Use> = { AR: "advance", TR: "advance", ER: "final" };

export async function checkInvoiceTax(look: Look, draft: Taxed & { invoiceType: string }): Promise<void> {
  checkRuleAndRates(draft, INVOICE_USES[draft.invoiceType] ?? "invoice", await isSmallBusiness(look));
}

/** Under bookkeeping 2.0, sevDesk creates a part only with one of Germany's rates. */
export async function checkNewPartRate(look: Look, taxRate: unknown): Promise<void> {
  if (!GERMAN_RATES.includes(Number(taxRate ?? 0)) && (await bookkeepingVersion(look)) === "2.0")
    throw refuse(`A part's taxRate is ${either(GERMAN_RATES)}.`);
}
