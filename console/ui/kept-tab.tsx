import { createContext, type ReactNode, useCallback, useEffect, useState } from "react";
import { createPortal } from "react-dom";

/** False inside a tab that is being kept out of sight. */
export const IsOnShow = createContext(true);

/**
 * A tab that keeps its input, results, errors and unfinished work while another tab is on show. From its first showing it
 * stays mounted, in an element that is taken out of the page while the tab is hidden.
 */
export function KeptTab({ shown, children }: { shown: boolean; children: ReactNode }) {
  const [content, setContent] = useState<HTMLElement>();
  if (shown && !content) setContent(Object.assign(document.createElement("div"), { className: "space-y-4" }));
  const attach = useCallback((place: HTMLElement | null) => void (content && place?.append(content)), [content]);
  // The Back button can leave a tab while a dialog is open, and a dialog stops being modal once it is out of the page.
  useEffect(() => {
    if (!shown) for (const dialog of content?.querySelectorAll("dialog") ?? []) dialog.close();
  }, [shown, content]);
  return (
    <>
      {shown && <div ref={attach} />}
      {content && createPortal(<IsOnShow value={shown}>{children}</IsOnShow>, content)}
    </>
  );
}
