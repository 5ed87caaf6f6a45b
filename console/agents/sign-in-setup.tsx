// Shows a member how to connect their assistant without a token: they give it one address, and sign in when it asks.
import { useOrg } from "../shell/org.ts";
import { Radios } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { json, type Setup, SetupChoice } from "./client-setup.tsx";

const setups = (name: string, url: string): [Setup, ...Setup[]] => [
  {
    name: "Claude Code",
    where: "Run this in a terminal. Then type /mcp in Claude Code to sign in.",
    text: `claude mcp add --transport http ${name} "${url}"`,
  },
  {
    name: "Claude Desktop",
    where:
      "Add a custom connector with this address. It must be reachable from the internet; if it is not, make a token.",
    text: url,
  },
  { name: "Cursor", where: "Add this to ~/.cursor/mcp.json.", text: json({ mcpServers: { [name]: { url } } }) },
  {
    name: "VS Code",
    where: "Add this to your user mcp.json (MCP: Open User Configuration).",
    text: json({ servers: { [name]: { type: "http", url } } }),
  },
  {
    name: "Codex",
    where: `Add this to ~/.codex/config.toml. Then run: codex mcp login ${name}`,
    text: `[mcp_servers.${name}]\nurl = "${url}"`,
  },
  { name: "Another client", where: "The transport is Streamable HTTP, with OAuth.", text: url },
];

const PURPOSES = { use: "Call what members hold", admin: "Prepare connections, operations and drafts" };

export function SignInSetup() {
  const { org, me, may } = useOrg();
  const [purpose, setPurpose] = useUrlState("for");
  const admin = may("configure") && purpose === "admin";
  const url = `${me.publicUrl}/mcp${admin ? "/admin" : ""}?org=${org}`;
  return (
    <Section
      title="Connect your assistant"
      about="Your assistant needs only the address below. It opens Countersign to ask for your permission, and then appears in your list of tokens."
    >
      {may("configure") && (
        <Radios label="What it is for" options={PURPOSES} value={admin ? "admin" : "use"} onChange={setPurpose} />
      )}
      <SetupChoice all={setups(admin ? "countersign-admin" : "countersign", url)} />
    </Section>
  );
}
