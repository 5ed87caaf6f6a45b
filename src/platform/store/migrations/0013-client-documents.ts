import type { Migration } from "./migration.ts";

export const clientDocuments: Migration = () => [];
