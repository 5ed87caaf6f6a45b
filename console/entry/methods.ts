import { useQuery } from "@tanstack/react-query";
import { auth } from "../api.ts";
import { asObject } from "../json.ts";

export async function fetchMethods() {
  const { sso, account } = await auth("methods");
  const { email, password, sso: linked, twoFactor, addressProved, fresh } = asObject(account);
  return {
    /** The provider's name, if single sign-on is set up. */
    sso: typeof sso === "string" ? sso : undefined,
    /** Of whoever is signed in. */
    account:
      typeof email === "string"
        ? {
            email,
            password: password === true,
            sso: linked === true,
            twoFactor: twoFactor === true,
            addressProved: addressProved === true,
            fresh: fresh === true,
          }
        : undefined,
  };
}

export const useSignInMethods = () => useQuery({ queryKey: ["sign-in methods"], queryFn: fetchMethods });

/** Anyone can write a link to the sign-in page, so it leads on only to our own. */
export function ownAddress(next: string): string {
  const url = URL.canParse(next, location.origin) ? new URL(next, location.origin) : undefined;
  return next && url?.origin === location.origin ? url.href : "/";
}
