import { useBlocker } from "@tanstack/react-router";
import { useEffect } from "react";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";

const tabOf = ({ search }: { search: Partial<Record<string, string>> }) => search.tab;

let unsavedForms = 0;

/** Whether a form on this page has edits that are not saved. */
export const hasUnsavedEdits = (): boolean => unsavedForms > 0;

/** Asks for confirmation before a link, the Back button or a reload discards unsaved edits. */
export function Unsaved({ when, keptAcrossTabs = false }: { when: boolean; keptAcrossTabs?: boolean }) {
  useEffect(() => {
    if (!when) return undefined;
    unsavedForms++;
    return () => {
      unsavedForms--;
    };
  }, [when]);
  const blocker = useBlocker({
    shouldBlockFn: ({ current, next }) =>
      current.pathname !== next.pathname || (!keptAcrossTabs && tabOf(current) !== tabOf(next)),
    disabled: !when,
    withResolver: true,
  });
  if (blocker.status !== "blocked") return null;
  return (
    <Dialog title="Leave without saving?" onClose={blocker.reset}>
      <p>Your changes on this page have not been saved.</p>
      <div className="flex flex-wrap gap-2">
        <Button look="primary" onClick={blocker.reset}>
          Keep editing
        </Button>
        <Button look="danger" onClick={blocker.proceed}>
          Discard them
        </Button>
      </div>
    </Dialog>
  );
}
