import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { packageRoot } from "../platform/package.ts";
import type { Env } from "./request.ts";

const root = join(packageRoot, "dist", "console");

/** Serves the built console. Every path outside /assets gets index.html, which shows the screen for that path. */
export const consoleRoutes = () =>
  new Hono<Env>()
    .get("/assets/*", async (http) => {
      // An asset's name includes a hash of its content, so it can be cached for ever.
      http.env.outgoing.setHeader("cache-control", "public, max-age=31536000, immutable");
      const response = await serveStatic({ root, precompressed: true })(http, async () => {});
      if (response) return response;
      http.env.outgoing.setHeader("cache-control", "no-store");
      return http.notFound();
    })
    .get("*", serveStatic({ root, path: "index.html" }));
