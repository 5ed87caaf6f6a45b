// What the three formats of the stand-in model have in common.
import { hash } from "node:crypto";

export const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

export const digest = (value) => hash("sha256", JSON.stringify(value ?? null), "base64url");

/** What OpenAI and Anthropic both accept as a tool's name. */
export const NAME = /^[\w-]{1,64}$/;
