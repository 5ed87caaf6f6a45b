import { useOrg } from "../shell/org.ts";
import { Copyable } from "../ui/copy.tsx";
import { SelectField } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { useUrlState } from "../ui/url-state.ts";

export interface Setup {
  name: string;
  where: string;
  text: string;
}

export const json = (value: object) => JSON.stringify(value, null, 2);

function setups(publicUrl: string, token: string, org: string | undefined): [Setup, ...Setup[]] {
  const url = `${publicUrl}/mcp${org ? `?org=${org}` : ""}`;
  const bearer = `Bearer ${token}`;
  const remote = { url, headers: { Authorization: bearer } };
  const bridge = {
    command: "countersign",
    args: ["mcp", "--url", publicUrl, ...(org ? ["--org", org] : [])],
    env: { COUNTERSIGN_TOKEN: token },
  };
  return [
    {
      name: "Claude Code",
      where: "Run this in a terminal.",
      text: `claude mcp add --transport http countersign "${url}" --header "Authorization: ${bearer}"`,
    },
    {
      name: "Claude Desktop",
      where: "Add this to claude_desktop_config.json. The countersign command must be installed on that computer.",
      text: json({ mcpServers: { countersign: bridge } }),
    },
    { name: "Cursor", where: "Add this to ~/.cursor/mcp.json.", text: json({ mcpServers: { countersign: remote } }) },
    {
      name: "VS Code",
      where: "Add this to your user mcp.json (MCP: Open User Configuration).",
      text: json({ servers: { countersign: { type: "http", ...remote } } }),
    },
    {
      name: "Codex",
      where: "Add this to ~/.codex/config.toml.",
      text: `[mcp_servers.countersign]\nurl = "${url}"\nhttp_headers = { Authorization = "${bearer}" }`,
    },
    { name: "Another client", where: "The transport is Streamable HTTP.", text: `${url}\nAuthorization: ${bearer}` },
  ];
}

export function SetupChoice({ all }: { all: [Setup, ...Setup[]] }) {
  const [chosen, choose] = useUrlState("client");
  const { name, where, text } = all.find((setup) => setup.name === chosen) ?? all[0];
  return (
    <>
      <SelectField
        label="Client"
        hint={where}
        options={Object.fromEntries(all.map((setup) => [setup.name, setup.name]))}
        value={name}
        onChange={choose}
      />
      <Copyable label={`Set-up for ${name}`} text={text} />
    </>
  );
}

/**
 * Shows how to configure each MCP client. With `member`, the address also names the organization, which an agent's
 * token already implies.
 */
export function ClientSetup({ token, member = false }: { token: string | undefined; member?: boolean }) {
  const { org, me } = useOrg();
  return (
    <Section
      title="Set up an MCP client"
      about={token ? "The new token is already filled in below." : "When you make a new token, it is filled in below."}
    >
      <SetupChoice all={setups(me.publicUrl, token ?? "YOUR_TOKEN", member ? org : undefined)} />
    </Section>
  );
}
