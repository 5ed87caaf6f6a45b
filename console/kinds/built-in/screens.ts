import type { KindScreens } from "../screens.ts";
import { Methods } from "./methods.tsx";
import { TurnOn } from "./turn-on.tsx";

/** Returns the screens that all built-in integrations share. `usesSignIn` means that the provider uses OAuth. */
export const builtInScreens = (label: string, { usesSignIn = false } = {}): KindScreens => ({
  label,
  about: "",
  address: {
    placeholder: "",
    hint: "Use the provider's own address, unless you connect through a gateway.",
    overHttp: true,
  },
  credentialTypes: usesSignIn ? ["oauth2_authorization_code", "bearer"] : ["bearer"],
  Start: Methods,
  TurnOn,
  builtIn: true,
});
