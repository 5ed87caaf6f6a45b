#!/usr/bin/env node
import module from "node:module";
import { join } from "node:path";
import { prepareCheckout } from "./launcher/checkout.js";
import { cacheDirectory, onCurrentNode } from "./launcher/node.js";

await onCurrentNode(async () => {
  prepareCheckout();
  // Compiling is a fifth of a start. Without a cache that it can write, Node just goes on.
  module.enableCompileCache(join(cacheDirectory, "compiled"));
  await import("../dist/server/cli/main.js");
});
