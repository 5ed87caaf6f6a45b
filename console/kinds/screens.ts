import type { ComponentType } from "react";
import type { Connection, Operation } from "../api.ts";
import type { Ability } from "../shell/org.ts";

export type CredentialType = NonNullable<Connection["credential"]>["type"];

export type ConnectionScreen = ComponentType<{ connection: Connection }>;

export interface StartProps {
  connection: Connection;
  kind: KindScreens;
}

/** `existing` is the operation to redefine. Without it, the form creates a new operation. */
export interface AuthorFormProps {
  connection: string;
  existing?: Operation;
  close: () => void;
  onSaved?: (name: string) => void;
}

/** Declares what one kind of connection can do, and the components that only this kind has. */
export interface KindScreens {
  label: string;
  /** One line that describes the kind on the New connection page. */
  about: string;
  /** Null for a kind that lives in Countersign itself, and so has no login and no Test environment. */
  address: { placeholder: string; hint: string; overHttp: boolean } | null;
  /** The first type is the default. */
  credentialTypes: (CredentialType | "none")[];
  /** The section of the Overview tab that shows an Admin the next step after creating the connection. */
  Start: ComponentType<StartProps>;
  /** A button on the Home and Connections pages that creates a connection of this kind in another way. */
  Shortcut?: ComponentType;
  /** The form for writing an operation by hand. Without it, operations cannot be authored. */
  AuthorForm?: ComponentType<AuthorFormProps>;
  /** The form that enables an operation, for a kind whose operations need no proof of their own. */
  TurnOn?: ComponentType<{ connection: string; method: string }>;
  /** Extra tabs for the connection's page. */
  tabs?: Record<string, { label: string; needs: Ability; Tab: ConnectionScreen }>;
  /** Components that show an operation's output better than a list of values does, by operation name. */
  outputs?: Record<string, ComponentType<{ of: unknown }>>;
  /** What archiving erases along with the connection's operations. The default is "credential". */
  archiveErases?: string;
  /** The connection can add fixed parameters, such as a tenant header, to every request. */
  hasFixedParameters?: boolean;
  /** The connection can have a success condition, for a system that reports errors with HTTP 200. */
  hasSuccessCondition?: boolean;
  /** An Admin can say that the connection leads to a provider that has a built-in integration. */
  canLeadToProvider?: boolean;
  /** No operation takes text with line breaks, so input forms use one-line fields. */
  oneLineInputs?: boolean;
  /** The proof of a write is rolled back, so the proof needs no approval. */
  proofRollsBack?: boolean;
  /** The server's own labels, such as "read-only", are not trusted, so a person confirms that an operation only reads. */
  labelsAreHints?: boolean;
  /** The kind is connected under Integrations, and the integration defines its methods and their sentences. */
  builtIn?: boolean;
}
