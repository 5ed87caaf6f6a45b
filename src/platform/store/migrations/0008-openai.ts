import type { Migration } from "./migration.ts";

export const openai: Migration = () => [];
