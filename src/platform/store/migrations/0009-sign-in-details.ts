import type { Migration } from "./migration.ts";

export const signInDetails: Migration = () => [];
