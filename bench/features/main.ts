// Every other feature, through each interface. Its time may grow no faster than the organization does.
import { withDatabases } from "../databases.ts";
import { bridge } from "./bridge.ts";
import { commands } from "./commands.ts";
import { http } from "./http.ts";
import { measureFeatures } from "./measure.ts";
import { filledOrganization } from "./organization.ts";
import { withPages } from "./pages.ts";
import { tools } from "./tools.ts";

const inBothSizes = (store, work) => (system) =>
  withDatabases(async (newDatabase) => {
    const newStore = store === "PostgreSQL" ? newDatabase : () => undefined;
    const both = [];
    try {
      for (const times of [10, 1]) both.push(await filledOrganization(system, times, newDatabase, newStore));
      console.log(`On ${store}, with ten times the usual size first. "A read waits" is another agent's longest read.`);
      await work(both);
    } finally {
      await Promise.all(both.map(({ stop }) => stop()));
    }
  });

async function overTheNetwork(both) {
  await measureFeatures("HTTP", both, http, 3);
  await measureFeatures("MCP", both, tools, 3);
}

async function asPrograms(both) {
  await measureFeatures("Command", both, commands, 3);
  await measureFeatures("Bridge", both, bridge, 3);
}

export const features = {
  features: inBothSizes("SQLite", overTheNetwork),
  "features-postgres": inBothSizes("PostgreSQL", overTheNetwork),
  commands: inBothSizes("SQLite", asPrograms),
  pages: inBothSizes("SQLite", (both) => withPages(both, (pages) => measureFeatures("Page", both, pages, 3))),
};
