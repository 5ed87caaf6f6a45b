import { createContext, type ReactNode, useCallback, useEffect, useState } from "react";
import { createPortal } from "react-dom";

/** False inside a `KeptTab` that is hidden. */
export const IsTabVisible = createContext(true);

/**
 * A tab that keeps its input, results, errors and unfinished work while another tab is visible. Once shown, it stays
 * mounted in an element that is detached from the page while the tab is hidden.
 */
export function KeptTab({ shown, children }: { shown: boolean; children: ReactNode }) {
  const [content, setContent] = useState<HTMLElement>();
  if (shown && !content) setContent(Object.assign(document.createElement("div"), { className: "space-y-4" }));
  const attach = useCallback((place: HTMLElement | null) => void (content && place?.append(content)), [content]);
  // The Back button can hide a tab while its dialog is open. A detached dialog stops being modal, so it is closed.
  useEffect(() => {
    if (!shown) for (const dialog of content?.querySelectorAll("dialog") ?? []) dialog.close();
  }, [shown, content]);
  return (
    <>
      {shown && <div ref={attach} />}
      {content && createPortal(<IsTabVisible value={shown}>{children}</IsTabVisible>, content)}
    </>
  );
}
