import { expect, test } from "vitest";
import { descriptionBehind } from "./docs-page.ts";

const DESCRIPTION = '{"openapi":"3.1.0","info":{"title":"a \\" } brace"}}';
const SAMPLE = "https://petstore.swagger.io/v2/swagger.json";
const script = (text) => `<html><script>${text}</script></html>`;
const INITIALIZED = '<script src="swagger-ui-bundle.js"></script><script src="./swagger-initializer.js"></script>';

function behind(text, files = {}) {
  const served = { "/docs/api.json": DESCRIPTION, ...files };
  return descriptionBehind({ text, location: "https://books.test/docs/" }, async (location) => {
    const found = served[location.replace("https://books.test", "")];
    return found ? { text: found, location } : Promise.reject(new Error(`Nothing is at ${location}`));
  });
}

test.each([
  ["Swagger UI", script('SwaggerUIBundle({ validatorUrl: "/no", url: "api.json" })')],
  ["Swagger UI with several", script("SwaggerUIBundle({ urls: [{ name: 'v1', url: '/docs/api.json' }] })")],
  ["an initializer", INITIALIZED, { "/docs/swagger-initializer.js": 'SwaggerUIBundle({ url: "./api.json" })' }],
  [
    "a configUrl beside the sample",
    INITIALIZED,
    {
      "/docs/swagger-initializer.js": `SwaggerUIBundle({ url: "${SAMPLE}", "configUrl" : "/config" })`,
      "/config": '{"url":"/docs/api.json"}',
    },
  ],
  ["a description inside a script", script(`var options = { "swaggerDoc": ${DESCRIPTION}, "customOptions": {} };`)],
  ["Redoc", "<REDOC spec-url='&#x2F;docs/api.json'></REDOC>"],
  ["Redoc started by a script", script('Redoc.init("api.json", {})')],
  ["a static Redoc page", script(`const __redoc_state = {"menu":{},"spec":{"data":${DESCRIPTION}}};`)],
])("a page with %s leads to its description", async (_kind, page, files) => {
  expect((await behind(page, files)).text).toBe(DESCRIPTION);
});

test("another page, and Swagger UI left on its sample, lead nowhere", async () => {
  for (const text of ['track({ url: "api.json" })', `SwaggerUIBundle({ url: "${SAMPLE}" })`])
    expect(await behind(script(text))).toBeUndefined();
});
