// The effect of a mutate route depends on the operations in its body. Google accepts fields in camelCase or snake_case,
// and a status by name or by number, either on the resource's own route or wrapped in googleAds:mutate.
import type { Field, Route } from "../routes.ts";

/**
 * Normalizes each field to the form `campaign.update.status=paused`, and each name in a mask to
 * `campaign.updatemask=status`.
 */
const listChanges = (fields: Field[], resource: string): string[] =>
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

const mutateRoutes = (ruling: Ruling, matches: (changes: string[]) => boolean): Route[] =>
  Object.entries(MUTATES).map(([path, resource]) => ({
    ...ruling,
    match: `POST /${path}:mutate`,
    when: (fields) => matches(listChanges(fields, resource)),
  }));

const any = (pattern: RegExp) => (changes: string[]) => changes.some((change) => pattern.test(change));

const WRAPPED = "A batch or a direct RPC can hold any change. Make each call separately, or do it in Google Ads.";

export const routes: Route[] = [
  { match: "POST /batch", leftToPerson: WRAPPED },
  { match: "POST /batchJobs/{id}:(addOperations|run)", leftToPerson: WRAPPED },
  { match: "POST /google\\.ads\\.{service}", leftToPerson: WRAPPED },
  {
    match:
      "POST /(customerUserAccesses|customerUserAccessInvitations|customerManagerLinks|customerClientLinks|multiPartyAuthReview):{verb}",
    leftToPerson: "Change who has access, and answer Google's own approval requests, in Google Ads.",
  },
  ...mutateRoutes(
    { leftToPerson: "Removing a campaign or a budget cannot be undone: do it in Google Ads. Pausing can be undone." },
    any(/^campaign(budget)?\.remove=|^campaign\.update\.status=(removed|4)$/),
  ),

  ...mutateRoutes({ method: "setBudget" }, any(/^campaignbudget\.update(\.|mask=)(total)?amountmicros/)),
  // These move money: a new campaign is enabled by default, and switching to another budget changes the amount.
  ...mutateRoutes(
    { money: true },
    any(
      /^(campaignbudget|bookcampaigns|recommendationsubscription|campaign\.create)\.|^campaign\.update(\.|mask=)(campaignbudget|\*)/,
    ),
  ),
  ...mutateRoutes({ method: "resumeCampaign" }, any(/^campaign\.update\.status=(?!(paused|3)$)/)),
  ...mutateRoutes({ method: "pauseCampaign" }, any(/^campaign\.update(\.status=|mask=status$)/)),
  // A body with no readable operation, such as a binary body, could contain any of the changes above.
  ...mutateRoutes({ money: true }, (changes) => !any(/^\w+\.(create|update|remove)\b/)(changes)),
  { match: "POST /(accountBudgetProposals|billingSetups|customerBudgetNetworkSettings):mutate", money: true },
  { match: "POST /(recommendations:apply|recommendationSubscriptions:{verb}|reservations:bookCampaigns)", money: true },
  { match: "POST /(campaignDrafts/{id}:promote|incentives/{id}:applyIncentive)", money: true },
  { match: "POST /experiments/{id}:(schedule|promote|graduate)Experiment", money: true },

  { match: "POST /googleAds:search(Stream)?", method: "query" },
  { match: "GET /customers:listAccessibleCustomers", method: "listAccounts" },
];
