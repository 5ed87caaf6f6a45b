import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { expect, onTestFinished } from "vitest";
import { CLIENT_INFO } from "./mcp.ts";

/** The official client, given nothing but an address. `consent` gets the link that it opens, and gives the one that comes back. */
export async function assistant(address, redirectUrl, consent, more = {}) {
  const kept = {};
  const keeps = (read, save) => ({
    [read]: () => kept[read],
    [save](value) {
      kept[read] = value;
    },
  });
  const authProvider = {
    redirectUrl,
    clientMetadata: { client_name: "<b>Desk</b> assistant", redirect_uris: [redirectUrl] },
    state: () => "a b&c",
    ...keeps("clientInformation", "saveClientInformation"),
    ...keeps("tokens", "saveTokens"),
    ...keeps("codeVerifier", "saveCodeVerifier"),
    ...keeps("discoveryState", "saveDiscoveryState"),
    ...keeps("link", "redirectToAuthorization"),
    ...more,
  };
  const [first, second] = [0, 1].map(() => ({
    client: new Client(CLIENT_INFO, { versionNegotiation: { mode: "auto" } }),
    transport: new StreamableHTTPClientTransport(new URL(address), { authProvider }),
  }));
  await expect(first.client.connect(first.transport)).rejects.toThrow(UnauthorizedError);
  const { searchParams } = new URL(await consent(kept.link));
  expect(searchParams.get("state")).toBe("a b&c");
  await first.transport.finishAuth(searchParams);
  await second.client.connect(second.transport);
  onTestFinished(() => second.client.close());
  return { client: second.client, kept };
}
