import type { Command } from "commander";
import type { ServerSettings } from "../http/server.ts";
import { type Network, parseNetwork } from "../platform/egress/addresses.ts";
import { defaultLimits, type Limits, limitMeanings } from "../platform/limits.ts";
import { parseCollector } from "./collector.ts";
import { option, parsedBy, portOption, withStoreOptions } from "./options.ts";
import { stopOnSignal } from "./signals.ts";
import { addSsoOptions, readSsoSettings, type SsoOptions } from "./sso-options.ts";
import { restrainYoungGeneration } from "./young-generation.ts";

const parseNetworks = parsedBy(
  (text) =>
    text
      .split(/[,\s]+/)
      .filter(Boolean)
      .map(parseNetwork),
  "a range such as 10.0.0.0/8",
);

const parsePublicUrl = parsedBy((text) => {
  const { protocol, origin, href } = new URL(text);
  if (!/^https?:$/.test(protocol) || href !== `${origin}/`) throw new TypeError();
  return origin;
}, "an address with no path, such as https://countersign.example.com");

const parsePositive = parsedBy((text) => {
  if (!(Number(text) > 0 && Number(text) < 2 ** 31)) throw new RangeError();
  return Number(text);
}, "a number above 0 and below 2147483648");

const networksOption = (flags: string, meaning: string) =>
  option(flags, `${meaning}; repeat it, or separate with commas`)
    .default([], "none")
    .argParser((text, earlier: Network[]) => [...earlier, ...parseNetworks(text)]);

export function addServe(program: Command): void {
  const command = program.command("serve").description("run the server").addOption(portOption(4680));
  command.addOption(option("--host <host>", "address to listen on").default("127.0.0.1"));
  withStoreOptions(command);
  command.addOption(option("--public-url <url>", "the address that people and agents use").argParser(parsePublicUrl));
  command.addOption(networksOption("--allow-network <cidr>", "a private range that connections may reach"));
  command.addOption(
    networksOption("--trust-proxy <cidr>", "a range of proxies whose X-Forwarded-For header is trusted"),
  );
  command.addOption(
    option("--client-documents <on|off>", "whether an MCP client may name a metadata document instead of registering")
      .choices(["on", "off"])
      .default("on"),
  );
  for (const mailOption of [
    option("--smtp-url <url>", "a mail server, such as smtp://user:password@mail.example.com:587"),
    option("--mail-from <address>", "the address that mail comes from"),
    option("--smtp-token-url <url>", "sign in to the mail server with OAuth tokens from this address"),
    option("--smtp-client-id <id>", "Countersign's client id at that address"),
    option("--smtp-client-secret <secret>", "the client secret; prefer the variable"),
    option("--smtp-scope <scope>", "the tokens' scope (default: Microsoft 365's)"),
  ])
    command.addOption(mailOption.helpGroup("Mail:"));

  addSsoOptions(command);
  command.addOption(option("--otlp-endpoint <url>", "send traces to this OpenTelemetry collector, over OTLP/HTTP"));

  const limits: Limits = { ...defaultLimits };
  for (const [name, meaning] of Object.entries(limitMeanings)) {
    const flag = `--limit-${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} <n>`;
    const set = (text: string) => Object.assign(limits, { [name]: parsePositive(text) });
    command.addOption(
      option(flag, `${meaning} (default: ${Reflect.get(limits, name)})`)
        .helpGroup("Limits:")
        .argParser(set),
    );
  }

  command.action(
    async (options: Omit<ServerSettings, "limits" | "secretKey"> & SsoOptions & { otlpEndpoint?: string }) => {
      const { startServer } = await import("../http/server.ts");
      const server = await startServer({
        ...options,
        limits,
        sso: readSsoSettings(options),
        metricsToken: process.env.COUNTERSIGN_METRICS_TOKEN?.trim() || undefined,
        collector: options.otlpEndpoint ? parseCollector(options.otlpEndpoint) : undefined,
        secretKey: process.env.COUNTERSIGN_SECRET_KEY || undefined,
      });
      stopOnSignal(server.stop);
      restrainYoungGeneration();
      // The lines are printed together, so that a program waiting for the first line also gets the set-up link.
      const lines = [
        `Listening on ${server.url}`,
        options.databaseUrl ? "Data is in PostgreSQL" : `Data is in ${options.data}`,
      ];
      if (server.setupUrl) lines.push(`Set up the first Admin at ${server.setupUrl}`);
      console.log(lines.join("\n"));
    },
  );
}
