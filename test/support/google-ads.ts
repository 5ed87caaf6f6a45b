// Accounts that behave as Google Ads is reported to: integers are strings, a budget is shared without a word, any amount
// is accepted, and a mistyped account is a 401. Its queries are really parsed, so a value that breaks out changes the rows.
import { googleError, startGoogle } from "./google.ts";

export const [SHOP, TOKYO, CLOSED, MANAGER, CLIENT] = [
  "1234567890",
  "2223334444",
  "3334445555",
  "9990001111",
  "5556667777",
];

export const adsError = (code, family, name) =>
  googleError(code, { details: [{ errors: [{ errorCode: { [family]: name }, message: name }], requestId: "r1" }] });

const camel = (name) => name.replace(/_(\w)/g, (_found, letter) => letter.toUpperCase());
const fieldOf = (row, field) =>
  camel(field)
    .split(".")
    .reduce((node, key) => node?.[key], row);

const VALUE = String.raw`'(?:[^'\\]|\\.)*'|[\w.]+`;
const CONDITION = String.raw`([\w.]+) (=|!=|LIKE|IN|BETWEEN) ((?<=BETWEEN )(?:${VALUE}) AND (?:${VALUE})|\((?:(?:${VALUE})(?:, )?)+\)|${VALUE})`;
const QUERY = new RegExp(
  String.raw`^SELECT (?<fields>[\w., ]+) FROM (?<from>\w+)(?: WHERE (?<where>${CONDITION}(?: AND ${CONDITION})*))?(?: ORDER BY [\w.]+(?: DESC)?)?(?: LIMIT (?<limit>\d+))?$`,
);

function holds(row, [, field, operator, written]) {
  const values = written.match(new RegExp(VALUE, "g")).map((value) => value.replace(/^'|'$|\\(.)/g, "$1"));
  const actual = String(fieldOf(row, field));
  if (operator === "BETWEEN") return values[0] <= actual && actual <= values[2];
  if (operator !== "LIKE") return values.includes(actual) !== (operator === "!=");
  const pattern = values[0].replace(
    /\[(.)\]|./g,
    (found, held) => ({ "%": ".*", _: "." })[found] ?? RegExp.escape(held ?? found),
  );
  return new RegExp(`^${pattern}$`).test(actual);
}

function selected(row, fields) {
  const result = {};
  for (const field of fields.split(", ")) {
    const [resource, name] = camel(field).split(".");
    const value = fieldOf(row, field);
    if (value && value !== "0") result[resource] = { ...result[resource], [name]: value };
  }
  return result;
}

export async function startGoogleAds() {
  const customers = {
    [SHOP]: { descriptiveName: "Acme Shop", currencyCode: "EUR", timeZone: "Europe/Berlin" },
    [TOKYO]: { currencyCode: "JPY", timeZone: "Asia/Tokyo", testAccount: true },
    [MANAGER]: { descriptiveName: "Agency", currencyCode: "EUR", manager: true },
    [CLIENT]: { descriptiveName: "Client", currencyCode: "USD" },
  };
  const budgets = {
    71: { owner: SHOP, name: "Search", period: "DAILY", amountMicros: "50000000" },
    72: { owner: SHOP, name: "Sale", period: "CUSTOM_PERIOD", totalAmountMicros: "9007199254750000" },
    73: { owner: TOKYO, period: "DAILY", amountMicros: "5000000000" },
  };
  const campaigns = {
    11: { name: "Brand", status: "ENABLED", budget: "71" },
    12: { name: "Kid's 100% \\ wool", status: "PAUSED", budget: "71" },
    13: { name: "Old", status: "REMOVED", budget: "71" },
    14: { name: "Winter sale", status: "ENABLED", budget: "72" },
    15: { name: "Tokyo", status: "ENABLED", budget: "73" },
  };
  const metrics = { 11: { impressions: "1200", clicks: "34", costMicros: "12345678", conversions: 1.5 } };

  function budgetOf(id) {
    const users = Object.values(campaigns).filter(({ budget, status }) => budget === id && status !== "REMOVED");
    return { id, status: "ENABLED", referenceCount: String(users.length), ...budgets[id] };
  }
  const tables = {
    customer: (id) => [{ customer: { id, ...customers[id] } }],
    customer_client: () => [MANAGER, CLIENT].map((id) => ({ customerClient: { id, ...customers[id] } })),
    campaign_budget: (owner) =>
      Object.keys(budgets).flatMap((id) => (budgets[id].owner === owner ? { campaignBudget: budgetOf(id) } : [])),
    campaign: (owner) =>
      Object.entries(campaigns)
        .filter(([, { budget }]) => budgets[budget].owner === owner)
        .map(([id, { budget, ...campaign }]) => ({
          campaign: { id, ...campaign, campaignBudget: `customers/${owner}/campaignBudgets/${budget}` },
          campaignBudget: budgetOf(budget),
          metrics: metrics[id],
          segments: { date: "2026-12-01" },
        })),
  };

  function search(id, { query, pageSize, pageToken = "0" }) {
    if (pageSize) throw adsError(400, "requestError", "PAGE_SIZE_NOT_SUPPORTED");
    const { fields, from, where = "", limit } = QUERY.exec(query)?.groups ?? {};
    if (!tables[from]) throw adsError(400, "queryError", "UNEXPECTED_INPUT");
    const conditions = [...where.matchAll(new RegExp(CONDITION, "g"))];
    const rows = tables[from](id)
      .filter((row) => conditions.every((each) => holds(row, each)))
      .slice(0, limit);
    const end = Number(pageToken) + ads.pageSize;
    const results = rows.slice(Number(pageToken), end).map((row) => selected(row, fields));
    return { results, nextPageToken: end < rows.length ? String(end) : "" };
  }

  const mutate = (records, { operations }) => ({
    results: operations.map(({ update, updateMask }) => {
      if (BigInt(update.amountMicros ?? 0) % 10_000n)
        throw adsError(400, "campaignBudgetError", "NON_MULTIPLE_OF_MINIMUM_CURRENCY_UNIT");
      for (const field of updateMask.split(",")) records[update.resourceName.split("/").at(-1)][field] = update[field];
      return { resourceName: update.resourceName };
    }),
  });

  function serve({ method, path, headers, body }) {
    const [, version, rest] = /^\/(v\d+)(\/.*)$/.exec(path) ?? [];
    if (!["v25", "v26"].includes(version)) throw adsError(400, "requestError", "UNSUPPORTED_VERSION");
    if (headers["developer-token"] === "") throw adsError(400, "requestError", "DEVELOPER_TOKEN_PARAMETER_MISSING");
    if (method === "GET" && rest === "/customers:listAccessibleCustomers")
      return { resourceNames: [SHOP, TOKYO, CLOSED, MANAGER].map((id) => `customers/${id}`) };
    const [, id, call] = /^POST \/customers\/(\d+)\/(.*)$/.exec(`${method} ${rest}`) ?? [];
    if (id === CLOSED) throw adsError(403, "authorizationError", "CUSTOMER_NOT_ENABLED");
    if (id && !customers[id]) throw adsError(401, "authenticationError", "CUSTOMER_NOT_FOUND");
    if (id === CLIENT && headers["login-customer-id"] !== MANAGER)
      throw adsError(403, "authorizationError", "USER_PERMISSION_DENIED");
    if (call === "googleAds:search") return search(id, body);
    if (call === "campaigns:mutate") return mutate(campaigns, body);
    if (call === "campaignBudgets:mutate") return mutate(budgets, body);
    throw googleError(404);
  }

  const ads = await startGoogle(serve, ({ path }) => path.endsWith(":mutate"));
  return Object.assign(ads, { budgets, campaigns, pageSize: 10_000 });
}
