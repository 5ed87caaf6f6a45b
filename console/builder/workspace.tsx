import { PanelLeftClose, Sparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useModel } from "../models/with-model.tsx";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Chat } from "./chat.tsx";

const STORAGE_KEY = "builder-panel";

function Panel({ connection }: { connection: string | undefined }) {
  const hasModel = Boolean(useModel().data?.setting);
  const [choice, setChoice] = useState(() => localStorage.getItem(STORAGE_KEY));
  const isOpen = choice === null ? hasModel && matchMedia("(width >= 80rem)").matches : choice === "open";
  function toggle() {
    const next = isOpen ? "closed" : "open";
    localStorage.setItem(STORAGE_KEY, next);
    setChoice(next);
  }
  return (
    <aside
      aria-label="Connection Builder"
      className={`flex shrink-0 flex-col gap-3 border-line bg-surface max-xl:border-b xl:sticky xl:top-0 xl:h-dvh xl:border-r ${isOpen ? "p-3 max-xl:max-h-[80dvh] xl:w-88 2xl:w-104" : "p-1"}`}
    >
      <div className="flex items-center justify-between">
        {isOpen && <p className="font-semibold">Connection Builder</p>}
        <Button
          look="quiet"
          aria-label={isOpen ? "Hide the Builder" : undefined}
          aria-expanded={isOpen}
          className={isOpen ? "" : "xl:py-3 xl:[writing-mode:vertical-rl]"}
          onClick={toggle}
        >
          {isOpen ? (
            <PanelLeftClose size={16} aria-hidden />
          ) : (
            <>
              <Sparkles size={16} aria-hidden /> Builder
            </>
          )}
        </Button>
      </div>
      {isOpen && <Chat connection={connection} />}
    </aside>
  );
}

/** The frame of the Connections screens. An Admin gets the Builder on the left. */
export function Workspace({ connection, children }: { connection?: string; children: ReactNode }) {
  return (
    <div className="xl:flex">
      {useOrg().may("configure") && <Panel connection={connection} />}
      {/* The panel takes up room, so the screens lay out by this container's width, not the window's. */}
      <div className="@container min-w-0 flex-1">{children}</div>
    </div>
  );
}
