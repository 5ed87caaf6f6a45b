import type { KindScreens } from "../screens.ts";
import { AuthorForm } from "./author-form.tsx";
import { QueryTab } from "./query-tab.tsx";
import { Start } from "./start.tsx";

export const postgresScreens: KindScreens = {
  label: "Postgres",
  about: "A database's tables, and SQL statements that you write",
  address: {
    placeholder: "postgres://db.example.com:5432/finance",
    hint: "You can paste a URL with its password and sslmode. Countersign removes both from the address before storing it.",
    overHttp: false,
  },
  credentialTypes: ["basic"],
  Start,
  AuthorForm,
  tabs: { query: { label: "Query console", needs: "configure", Tab: QueryTab } },
  proofRollsBack: true,
};
