import { useMutation } from "@tanstack/react-query";
import { LogOut } from "lucide-react";
import { auth } from "../api.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Problem } from "../ui/notice.tsx";

const reasonOf = (error: Error) => (error instanceof TypeError ? "Countersign could not be reached." : error.message);

/** The Sign out button. A failure opens a dialog, so that nobody walks away from a browser that is still signed in. */
export function SignOut({ labelled = false }: { labelled?: boolean }) {
  const signOut = useMutation({ mutationFn: () => auth("sign-out", {}), onSuccess: () => location.assign("/sign-in") });
  return (
    <>
      <Button
        look={labelled ? "plain" : "quiet"}
        aria-label="Sign out"
        title="Sign out"
        busy={signOut.isPending}
        onClick={() => signOut.mutate()}
      >
        {labelled ? "Sign out" : !signOut.isPending && <LogOut size={16} aria-hidden />}
      </Button>
      {signOut.error && (
        <Dialog title="Could not sign out" onClose={signOut.reset}>
          <Problem error={{ message: `You may still be signed in. ${reasonOf(signOut.error)}` }} />
          <p>If it keeps failing, clear this site's cookies before you leave the browser to someone else.</p>
          <Button look="primary" onClick={() => signOut.mutate()}>
            Try again
          </Button>
        </Dialog>
      )}
    </>
  );
}
