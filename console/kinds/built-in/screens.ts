import type { KindScreens } from "../screens.ts";
import { Methods } from "./methods.tsx";

export const builtInScreens = (label: string, signsIn = false): KindScreens => ({
  label,
  about: "",
  address: { placeholder: "", hint: "The provider's own, unless you go through a gateway.", overHttp: true },
  credentialTypes: signsIn ? ["oauth2_authorization_code", "bearer"] : ["bearer"],
  Start: Methods,
  builtIn: true,
});
