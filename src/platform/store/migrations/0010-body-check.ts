import type { Migration } from "./migration.ts";

export const bodyCheck: Migration = () => [];
