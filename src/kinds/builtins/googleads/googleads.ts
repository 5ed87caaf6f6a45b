import { clientHelp, googleFaults, googleSignIn } from "../google/google.ts";
import type { Integration } from "../integration.ts";
import { accountReached, listAccounts } from "./accounts.ts";
import { settings } from "./api.ts";
import { setBudget } from "./budgets.ts";
import { listCampaigns, pauseCampaign, resumeCampaign } from "./campaigns.ts";
import { query, report } from "./reports.ts";
import { routes } from "./routes.ts";

export const googleads: Integration = {
  title: "Google Ads",
  summary: "Report on campaigns, pause and resume them, and change their budgets within a cap.",
  manual: [
    "Start with listAccounts. Unless the connection is pinned to one account, every other method needs its customerId.",
    'Amounts are decimals in quotes, such as "60.00", in the account\'s currency. Only the rows of query hold micros.',
    "In query, write :name and put the value in values, rather than into the text.",
    "setBudget takes the new amount, not a difference, and needs an operationId. Where listCampaigns shows a budget as shared, it changes for all of its campaigns. Do not split a change to get under the cap.",
    "Creating or removing campaigns and budgets, billing and access are left to a person.",
  ].join("\n"),
  address: "https://googleads.googleapis.com",
  baseOf: ({ address, settings: given }) =>
    /\/v\d+$/.test(address) ? address : `${address}/${settings.parse(given).version}`,
  isAt: ({ hostname }) => /^(content-)?googleads(\.mtls)?\.googleapis\.com$/.test(hostname),
  credentialHelp: `${clientHelp("Google Ads API")} The project needs access to production accounts, and no developer token.`,
  oauth: googleSignIn("adwords"),
  settings,
  headers(given): Record<string, string> {
    const { managerId } = settings.parse(given);
    return managerId ? { "login-customer-id": managerId } : {};
  },
  account: (context) => accountReached({ ...context, settings: settings.parse(context.settings) }),
  faultOf: googleFaults([
    [
      /^UNSUPPORTED_VERSION$/,
      "rejected",
      "Google has retired this API version. Ask an Admin to set a newer one on the connection.",
    ],
    [
      /^CLOUD_PROJECT_NOT_APPROVED_FOR_PRODUCTION$/,
      "no_access",
      "The OAuth client's Cloud project may use only test accounts. Apply to Google for more access.",
    ],
    [
      /^USER_PERMISSION_DENIED$/,
      "no_access",
      "The sign-in cannot reach this account. If it is under a manager account, an Admin must set managerId.",
    ],
    [/^CUSTOMER_NOT_ENABLED$/, "no_access", "This account is closed, or was never set up."],
    [
      /^(CUSTOMER_NOT_FOUND|CLIENT_CUSTOMER_ID_INVALID|INVALID_CUSTOMER_ID)$/,
      "not_found",
      "There is no such account. See listAccounts.",
    ],
    [
      /^(NON_MULTIPLE_OF_MINIMUM_CURRENCY_UNIT|BUDGET_BELOW_PER_DAY_MINIMUM|MONEY_AMOUNT_TOO_LARGE)$/,
      "bad_input",
      "This amount is not allowed for this budget. The response says why.",
    ],
  ]),
  methods: { listAccounts, query, report, listCampaigns, pauseCampaign, resumeCampaign, setBudget },
  routes,
};
