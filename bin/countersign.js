#!/usr/bin/env node
import { prepareCheckout } from "./launcher/checkout.js";
import { onCurrentNode } from "./launcher/node.js";

await onCurrentNode(async () => {
  prepareCheckout();
  await import("../dist/server/cli/main.js");
});
