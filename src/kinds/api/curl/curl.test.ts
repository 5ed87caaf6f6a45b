import { expect, test } from "vitest";
import { curlToOperation } from "./operation.ts";
import { parseCurl } from "./request.ts";
import { takeSecrets } from "./secrets.ts";
import { findCommands } from "./words.ts";

const request = (pasted) => parseCurl(findCommands(pasted)[0].words);
const BODY = String.raw`{"memo":"a \"b\" & 50% é","lines":[{"amount":1.5}]}`;
const LINES = [
  "curl -X POST 'https://books.test/v1/invoices/4471/pay?dry=1&tag=a'",
  "-H 'Authorization: Bearer k3y$1'",
  `-d '${BODY}'`,
];

test.for([
  ["one line", LINES.join(" ")],
  ["continued lines, saved on Windows", `\uFEFF$ ${LINES.join(" \\\r\n  ")}\r\n`],
  ["lines that lost their backslashes", LINES.join("\n  ")],
  ["lines that were joined", LINES.join(" \\ ")],
  ["PowerShell", LINES.join(" `\n  ").replace("curl", "curl.exe")],
  ["a fence, with a pipe", `Try:\n\`\`\`sh\n${LINES.join(" ")} | jq .\n\`\`\``],
  ["curled quotes", LINES.join("\u00a0").replace(/'([^']*)'/g, "‘$1’")],
  [
    "joined flags and a bare address",
    `curl -sSLXPOST https://books.test/v1/invoices/4471/pay?dry=1&tag=a -o out --oauth2-bearer k3y$1 --data-raw '${BODY}'`,
  ],
  [
    "a browser's copy for cmd",
    String.raw`curl ^"https://books.test/v1/invoices/4471/pay?dry=1^&tag=a^" ^
  -H ^"Authorization: Bearer k3y^$1^" ^
  --data-raw ^"^{^\^"memo^\^":^\^"a ^\^\^\^"b^\^\^\^" ^& 50^% ^é^\^",^\^"lines^\^":^[^{^\^"amount^\^":1.5^}^]^}^"`.replaceAll(
      "\n",
      "\r\n",
    ),
  ],
  [
    "cmd, written by hand",
    String.raw`curl "https://books.test/v1/invoices/4471/pay?dry=1&tag=a" ^
 -H "Authorization: Bearer k3y$1" ^
 -d "{""memo"":""a \\\"b\\\" & 50% é"",\"lines\":[{\"amount\":1.5}]}"`,
  ],
])("a command gives the same request from %s", ([, pasted]) => {
  const { method, url, headers, data } = request(pasted);
  expect([method, url.href, headers, data]).toEqual([
    "POST",
    "https://books.test/v1/invoices/4471/pay?dry=1&tag=a",
    [["Authorization", "Bearer k3y$1"]],
    BODY,
  ]);
});

test.for([
  ["https://books.test/a -u ada:hunter:2", { type: "basic", username: "ada", password: "hunter:2" }],
  ["https://ada:hunter%402@books.test/a", { type: "basic", username: "ada", password: "hunter@2" }],
  [
    `https://books.test/a -H 'authorization: Basic ${btoa("ada:hunter")}'`,
    { type: "basic", username: "ada", password: "hunter" },
  ],
  [
    "https://books.test/a -H 'X-API-Key: hunter' -b 'theme=dark' -H 'Accept: */*'",
    { type: "header", name: "X-API-Key", value: "hunter" },
  ],
  [
    "https://books.test/a -H 'X-Acme: hunter9a8b7c6d5e4f3g2h'",
    { type: "header", name: "X-Acme", value: "hunter9a8b7c6d5e4f3g2h" },
  ],
  ["https://books.test/a -b 'sid=hunter'", { type: "header", name: "Cookie", value: "sid=hunter" }],
  [
    "-G https://books.test/a -d pageToken=2 --data-urlencode 'api_key=hunter 2'",
    { type: "query", name: "api_key", value: "hunter 2" },
  ],
])("the secret in curl %s becomes the credential, and is no part of the operation", ([words, credential]) => {
  expect(takeSecrets(request(`curl ${words}`))).toMatchObject({ credential, hasSecret: true, leftOut: [] });
  expect(JSON.stringify(curlToOperation(request(`curl ${words}`), ""))).not.toContain("hunter");
});

test.for(["$TOKEN", "%TOKEN%", "<your token>", "{{token}}", "YOUR_API_KEY"])("%s is only a placeholder", (token) => {
  const found = takeSecrets(request(`curl https://books.test -H "Authorization: Bearer ${token}"`));
  expect(found).toMatchObject({ credential: { type: "bearer" }, hasSecret: false });
});

test("values become inputs, and none is stored", () => {
  const { name, definition } = curlToOperation(request(LINES.join(" ")), "/v1");
  expect([name, definition.path, definition.parameters.map((each) => each.name)]).toEqual([
    "postInvoicesByIdPay",
    "/invoices/{id}/pay",
    ["dry", "tag"],
  ]);
  expect(definition.requestBody.content["application/json"].schema.properties).toEqual({
    memo: { type: "string" },
    lines: { type: "array", items: { type: "object", properties: { amount: { type: "number" } } } },
  });
  const pathOf = (path) => curlToOperation(request(`curl https://books.test${path}`), "").definition.path;
  expect(["/api/2/oauth2/:user/hooks/Xy7Kq2Lm9Zp4Rt6Vw8Ab", "/2026-01/orders/7.json"].map(pathOf)).toEqual([
    "/api/2/oauth2/{user}/hooks/{id}",
    "/2026-01/orders/{id}.json",
  ]);
});

test.for([
  ["https://books.test -H 'Authorization: Bearer hunter", "quote that is never closed"],
  ["https://books.test -H Authorization: Bearer hunter", "in quotes"],
  ["-u ada:hunter file:///etc/hosts", "needs an address"],
  ["-u ada:hunter $HOST/invoices", "needs an address"],
])("curl %s is refused with its cause, and without its secret", ([words, cause]) => {
  expect(() => request(`curl ${words}`)).toThrow(new RegExp(`^(?!.*hunter).*${cause}`));
});
