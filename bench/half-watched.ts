// The product from its sources, changed in one way: a read of the invoice INV-0000 skips shape watching. So both kinds of
// read are measured in one process. No setting turns watching off.
import { startServer } from "../src/http/server.ts";
import { defaultLimits } from "../src/platform/limits.ts";

const [data] = process.argv.slice(2);
const { url, services } = await startServer({
  host: "127.0.0.1",
  port: 0,
  data,
  allowNetwork: [],
  limits: defaultLimits,
});
const { observe } = services.watch;
services.watch.observe = (answered) => (answered.input.id === "INV-0000" ? [] : observe(answered));
console.log(`Listening on ${url}`);
