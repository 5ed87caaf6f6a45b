import { useOrg } from "../../shell/org.ts";
import { Copyable } from "../../ui/copy.tsx";

export const RedirectAddress = () => (
  <div className="space-y-1">
    <p className="font-medium">Redirect address to register</p>
    <Copyable label="Redirect address" text={`${useOrg().me.publicUrl}/oauth/callback`} />
  </div>
);
