import { useQuery } from "@tanstack/react-query";
import { auth } from "../api.ts";
import { asObject } from "../json.ts";

export async function fetchMethods() {
  const { sso, account } = await auth("methods");
  const { email, password, sso: linked, twoFactor, addressProved, fresh } = asObject(account);
  return {
    /** The provider's name, if single sign-on is set up. */
    sso: typeof sso === "string" ? sso : undefined,
    /** The sign-in methods of the person who is signed in, if anyone is. */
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

/**
 * Returns `next` if it is on this origin, and otherwise the start page. Anyone can craft a link to the sign-in page, so
 * that page must never redirect to another site.
 */
export function sameOriginUrl(next: string): string {
  const url = URL.canParse(next, location.origin) ? new URL(next, location.origin) : undefined;
  return next && url?.origin === location.origin ? url.href : "/";
}
