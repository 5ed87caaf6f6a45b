// The token list and the New token dialog, which an agent's tokens and a member's own tokens share.
import { type ReactNode, useState } from "react";
import type { Token } from "../api.ts";
import { Status } from "../ui/badge.tsx";
import { Copyable } from "../ui/copy.tsx";
import { Ask } from "../ui/dialog.tsx";
import { type FormValues, SelectField, TextField } from "../ui/fields.tsx";
import { Section, SectionHeader } from "../ui/layout.tsx";
import { Empty, List, type ListQuery } from "../ui/loaded.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { ClientSetup } from "./client-setup.tsx";
import { SignInSetup } from "./sign-in-setup.tsx";

const DAY_MS = 86_400_000;
const LIFETIMES = {
  never: "Never",
  "7 days": "In 7 days",
  "30 days": "In 30 days",
  "90 days": "In 90 days",
  "365 days": "In a year",
};

interface TokenTableProps<Row> {
  tokens: Row[];
  describe: ((token: Row) => string) | undefined;
  revoke: (tokenId: string) => Promise<unknown>;
}

export function TokenTable<Row extends Token>({ tokens, describe, revoke }: TokenTableProps<Row>) {
  const revokeButton = ({ id, state }: Token) =>
    state === "active" && (
      <Ask
        label="Revoke"
        buttonLook="quiet"
        title="Revoke this token?"
        submit="Revoke"
        look="danger"
        run={() => revoke(id)}
      >
        <p>
          The token stops working immediately, and the waiting writes that it asked for are cancelled. This cannot be
          undone.
        </p>
      </Ask>
    );

  return (
    <Table
      rows={tokens}
      keyOf={({ id }) => id}
      columns={{
        token: (token) => (
          <>
            <span className="wrap-anywhere">{token.name}</span>{" "}
            {!token.resource && <code className="text-muted">…{token.hint}</code>}
            <p className="text-xs text-muted">{describe?.(token)}</p>
          </>
        ),
        status: ({ state }) => <Status of={state} />,
        "last used": ({ lastUsedAt }) => (lastUsedAt ? <Time at={lastUsedAt} /> : "Never"),
        expires: ({ expiresAt }) => (expiresAt ? <Time at={expiresAt} /> : "Never"),
      }}
      actions={revokeButton}
    />
  );
}

interface TokensProps<Row> {
  about: string;
  query: ListQuery<Row>;
  issue: (options: { name: string; expiresAt: string | null }) => Promise<{ token: string }>;
  revoke: (tokenId: string) => Promise<unknown>;
  /** For member tokens: the extra fields of the New token dialog, and the description in each token's row. */
  member?: { fields: ReactNode; describe: (token: Row) => string };
}

export function Tokens<Row extends Token>({ about, query, issue, revoke, member }: TokensProps<Row>) {
  const [secret, setSecret] = useState<string>();
  const [lifetime, setLifetime] = useState<keyof typeof LIFETIMES>("never");
  async function create(field: FormValues) {
    const expiresAt =
      lifetime === "never" ? null : new Date(Date.now() + Number.parseInt(lifetime, 10) * DAY_MS).toISOString();
    setSecret((await issue({ name: field("name"), expiresAt })).token);
  }

  const newToken = (
    <Ask label="New token" title="New token" submit="Create token" run={create}>
      <TextField label="What is it for?" name="name" maxLength={100} placeholder="Claude Code on the finance laptop" />
      {member?.fields}
      <SelectField label="Expires" options={LIFETIMES} value={lifetime} onChange={setLifetime} />
    </Ask>
  );

  return (
    <>
      <SectionHeader title="Tokens" about={about} actions={newToken} />
      {secret && (
        <Section title="Copy the token now" about="You will not be able to see it again.">
          <Copyable label="The new token" text={secret} />
        </Section>
      )}
      <List
        query={query}
        empty={
          <Empty title="No token yet">
            Make a separate token for each client, so that you can revoke one without affecting the others.
          </Empty>
        }
      >
        {(tokens) => <TokenTable tokens={tokens} describe={member?.describe} revoke={revoke} />}
      </List>
      {member && !secret ? <SignInSetup /> : <ClientSetup token={secret} member={member !== undefined} />}
    </>
  );
}
