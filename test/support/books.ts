import { expect } from "vitest";
import { newOrganization } from "./organization.ts";

export const BILLS = `create table bills (id int generated always as identity primary key, supplier text, total numeric not null check (total > 0));
  insert into bills (supplier, total) values ('Acme', 10.50), ('Acme', 20), (null, 30);
  grant all on bills to :role;`;

/** An organization with the connection `books` to the database, and short ways to use it. */
export async function connectBooks(product, db, fields = {}) {
  const org = await newOrganization(product);
  const { admin } = org;
  const base = `${org.base}/connections/books`;
  await admin.post(`${org.base}/connections`, { name: "books", ...db.connection, ...fields });
  const answer = async (...args) => (await admin.request(...args)).body;
  const author = (name, sql, more) => answer("PUT", `${base}/operations/${name}`, { sql, ...more });
  const enable = (name, input) => answer("POST", `${base}/operations/${name}/enable`, { input });
  const preview = (name, input) => answer("POST", `${base}/operations/${name}/preview`, { input });
  return {
    ...org,
    db,
    url: base,
    author,
    enable,
    preview,
    discover: () => answer("POST", `${base}/discover`, {}),
    query: (sql, input, more) => answer("POST", `${base}/query`, { sql, input, ...more }),
    health: async () => (await admin.get(base)).health,
    async prove(name, sql, input, more) {
      expect(await author(name, sql, more)).toMatchObject({ state: "candidate" });
      return enable(name, input);
    },
    send: async (name, input) => (await org.approve(await preview(name, input))).body,
  };
}
