import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { packageRoot } from "../platform/package.ts";
import type { Env } from "./request.ts";

const root = join(packageRoot, "dist", "console");

/** The built console. Any path that is not a file is one of its screens. */
export const consoleRoutes = () =>
  new Hono<Env>()
    .get("/assets/*", async (context) => {
      // An asset's name holds a hash of its content.
      context.env.outgoing.setHeader("cache-control", "public, max-age=31536000, immutable");
      const response = await serveStatic({ root, precompressed: true })(context, async () => {});
      if (response) return response;
      context.env.outgoing.setHeader("cache-control", "no-store");
      return context.notFound();
    })
    .get("*", serveStatic({ root, path: "index.html" }));
