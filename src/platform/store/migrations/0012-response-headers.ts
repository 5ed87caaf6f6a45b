import type { Migration } from "./migration.ts";

export const responseHeaders: Migration = () => [];
