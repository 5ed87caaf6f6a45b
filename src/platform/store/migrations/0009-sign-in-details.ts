// Keeps what a sign-in says besides its tokens, such as the address of the customer's API.
import type { Migration } from "./migration.ts";

export const signInDetails: Migration = ({ json }) => [`alter table oauth_tokens add column details ${json}`];
