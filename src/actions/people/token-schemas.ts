import { z } from "zod";
import { stateOfToken, type Token } from "../../identity/tokens.ts";
import { text } from "../../platform/input.ts";
import { type PageRequest, paginate } from "../../platform/store/page.ts";
import { time } from "../../platform/time.ts";

export const tokenOptions = {
  name: text(100).trim().default("").describe("What the token is for"),
  expiresAt: z.iso
    .datetime({ offset: true })
    .transform(Date.parse)
    .refine((at) => at > Date.now(), "must be in the future")
    .nullish()
    .transform((at) => at ?? null),
};

export const tokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  hint: z.string().describe("The token's last characters"),
  scope: z.enum(["agent", "use", "admin"]),
  state: z.enum(["active", "expired", "revoked"]),
  orgId: z.string().nullable(),
  resource: z.string().nullable().describe("The only path that accepts it, if an MCP client got it by sign-in"),
  createdAt: time,
  expiresAt: time.nullable(),
  lastUsedAt: time.nullable(),
});

export const issuedSchema = tokenSchema.extend({ token: z.string().describe("Shown once") });

export const tokenView = (token: Token) => ({ ...token, state: stateOfToken(token) }) as const;

export const tokenPage = (tokens: Token[], request: PageRequest) =>
  paginate(tokens.map(tokenView), request, ({ createdAt, id }) => `${createdAt}${id}`);
