import type { Migration } from "./migration.ts";

export const documents: Migration = () => [];
