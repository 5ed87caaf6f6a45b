import type { ComponentType } from "react";
import type { Connection, Operation } from "../api.ts";
import type { Ability } from "../shell/org.ts";

export type CredentialType = NonNullable<Connection["credential"]>["type"];

export type ConnectionScreen = ComponentType<{ connection: Connection }>;

export interface StartProps {
  connection: Connection;
  kind: KindScreens;
}

export interface AuthorFormProps {
  connection: string;
  existing?: Operation;
  close: () => void;
  onSaved?: (name: string) => void;
}

/** What the console shows differently for one kind of connection. */
export interface KindScreens {
  label: string;
  /** One line, for choosing among the kinds. */
  about: string;
  /** Null for a kind that lives in Countersign itself, and so has no login and no Test environment. */
  address: { placeholder: string; hint: string; overHttp: boolean } | null;
  /** The usual one first. */
  credentialTypes: (CredentialType | "none")[];
  /** The section of Overview that comes next after creating it. */
  Start: ComponentType<StartProps>;
  AuthorForm?: ComponentType<AuthorFormProps>;
  tabs?: Record<string, { label: string; needs: Ability; Tab: ConnectionScreen }>;
  /** By operation, a better way to show its output than as a list of values. */
  outputs?: Record<string, ComponentType<{ of: unknown }>>;
  /** No input of its operations has line breaks. */
  oneLineInputs?: boolean;
  /** A write's proof is undone, so it need not wait. */
  proofRollsBack?: boolean;
  labelsAreHints?: boolean;
  /** It is connected under Integrations, and its methods need no proof. */
  builtIn?: boolean;
}
