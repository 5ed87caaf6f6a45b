// A mutate route does whatever its operations say. Google takes their fields in camelCase or snake_case, and a status by
// its name or its number, on the resource's own route or wrapped in googleAds:mutate.
import type { Field, Route } from "../routes.ts";

/** Each field as `campaign.update.status=paused`, and each name in a mask as `campaign.updatemask=status`. */
const changesIn = (fields: Field[], resource: string): string[] =>
  fields.flatMap(({ path, value }) => {
    const plain = (text: string) => text.toLowerCase().replace(/[_\s]/g, "");
    const name = plain(path)
      .replace(/^operations(\.\d+)?\./, `${resource}.`)
      .replace(/^mutateoperations(?:\.\d+)?\.(\w+)operation\./, "$1.")
      .replace(/\.updatemask\..*/, ".updatemask");
    return (name.endsWith(".updatemask") ? value.split(",") : [value]).map((each) => `${name}=${plain(each)}`);
  });

const MUTATES = { campaigns: "campaign", campaignBudgets: "campaignbudget", googleAds: "" };

type Ruling = { leftToPerson: string } | { method: string } | { money: true };

const mutating = (ruling: Ruling, fits: (changes: string[]) => boolean): Route[] =>
  Object.entries(MUTATES).map(([path, resource]) => ({
    ...ruling,
    match: `POST /${path}:mutate`,
    when: (fields) => fits(changesIn(fields, resource)),
  }));

const any = (pattern: RegExp) => (changes: string[]) => changes.some((change) => pattern.test(change));

const WRAPPED = "A batch or a direct RPC can hold any change. Make each call by itself, or do it in Google Ads.";

export const routes: Route[] = [
  { match: "POST /batch", leftToPerson: WRAPPED },
  { match: "POST /batchJobs/{id}:(addOperations|run)", leftToPerson: WRAPPED },
  { match: "POST /google\\.ads\\.{service}", leftToPerson: WRAPPED },
  {
    match:
      "POST /(customerUserAccesses|customerUserAccessInvitations|customerManagerLinks|customerClientLinks|multiPartyAuthReview):{verb}",
    leftToPerson: "Change who has access, and answer Google's own approval requests, in Google Ads.",
  },
  ...mutating(
    { leftToPerson: "Removing a campaign or a budget cannot be undone: do it in Google Ads. Pausing can be undone." },
    any(/^campaign(budget)?\.remove=|^campaign\.update\.status=(removed|4)$/),
  ),

  ...mutating({ method: "setBudget" }, any(/^campaignbudget\.update(\.|mask=)(total)?amountmicros/)),
  // A new campaign is enabled unless it says otherwise, and another budget is another amount.
  ...mutating(
    { money: true },
    any(
      /^(campaignbudget|bookcampaigns|recommendationsubscription|campaign\.create)\.|^campaign\.update(\.|mask=)(campaignbudget|\*)/,
    ),
  ),
  ...mutating({ method: "resumeCampaign" }, any(/^campaign\.update\.status=(?!(paused|3)$)/)),
  ...mutating({ method: "pauseCampaign" }, any(/^campaign\.update(\.status=|mask=status$)/)),
  // A body in which no operation can be read, such as a binary one, could hold any of these.
  ...mutating({ money: true }, (changes) => !any(/^\w+\.(create|update|remove)\b/)(changes)),
  { match: "POST /(accountBudgetProposals|billingSetups|customerBudgetNetworkSettings):mutate", money: true },
  { match: "POST /(recommendations:apply|recommendationSubscriptions:{verb}|reservations:bookCampaigns)", money: true },
  { match: "POST /(campaignDrafts/{id}:promote|incentives/{id}:applyIncentive)", money: true },
  { match: "POST /experiments/{id}:(schedule|promote|graduate)Experiment", money: true },

  { match: "POST /googleAds:search(Stream)?", method: "query" },
  { match: "GET /customers:listAccessibleCustomers", method: "listAccounts" },
];
