import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Search } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { api } from "../api.ts";
import { inWords } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Problem } from "../ui/notice.tsx";
import { useOrg } from "./org.ts";
import { type Destination, listPlaces, toDestination } from "./places.ts";

const SHORTCUT = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘K" : "Ctrl K";
const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

function showOption(option: HTMLElement | null) {
  option?.scrollIntoView({ block: "nearest" });
}

function useDestinations(text: string) {
  const view = useOrg();
  const words = text.toLowerCase().match(/[^\s.]+/g) ?? [];
  const query = useQuery(
    api.console.search.queryOptions({ input: { org: view.org, text }, placeholderData: keepPreviousData }),
  );
  const found = query.data?.items.map((item) => toDestination(view, item)) ?? [];
  // Results for earlier text stay listed only while they still match, so that Enter never opens an unrelated page.
  const matches = ({ name, about = "" }: Destination) =>
    words.every((word) => `${name} ${about}`.toLowerCase().includes(word));
  return {
    query,
    destinations: [...listPlaces(view).filter(matches), ...(query.isPlaceholderData ? found.filter(matches) : found)],
  };
}

function Finder({ close }: { close: () => void }) {
  const id = useId();
  const navigate = useNavigate();
  const [text, setText] = useState("");
  const [position, setPosition] = useState(0);
  const { query, destinations } = useDestinations(text);
  const active = Math.min(position, destinations.length - 1);

  function go({ href }: Destination) {
    close();
    void navigate({ href });
  }
  function onKeyDown(event: KeyboardEvent) {
    const [move, chosen] = [MOVES[event.key], destinations[active]];
    if (!chosen || event.nativeEvent.isComposing || !(move || event.key === "Enter")) return;
    event.preventDefault();
    if (move) setPosition((active + move + destinations.length) % destinations.length);
    else go(chosen);
  }

  return (
    <div className="flex max-h-[70dvh] flex-col gap-2 p-2">
      <div className="flex gap-2">
        <input
          role="combobox"
          aria-label="Go to"
          aria-expanded={destinations.length > 0}
          aria-controls={id}
          aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
          className="control"
          placeholder="Type a name"
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          maxLength={200}
          value={text}
          onChange={(event) => {
            setText(event.target.value);
            setPosition(0);
          }}
          onKeyDown={onKeyDown}
        />
        <Button look="quiet" onClick={close}>
          Close
        </Button>
      </div>
      <div id={id} role="listbox" aria-label="Results" hidden={active < 0} className="overflow-y-auto">
        {destinations.map((destination, index) => (
          <button
            type="button"
            key={`${destination.kind} ${destination.name}`}
            id={`${id}-${index}`}
            ref={index === active ? showOption : undefined}
            role="option"
            aria-selected={index === active}
            tabIndex={-1}
            className="flex min-h-10 w-full items-center gap-3 rounded-md px-3 text-left aria-selected:bg-sunken sm:min-h-8"
            onPointerMove={() => setPosition(index)}
            onClick={() => go(destination)}
          >
            <span className="min-w-0 flex-1 truncate">
              {destination.kind === "place" ? destination.name : <code>{destination.name}</code>}
              <span className="ml-2 text-xs text-muted">{destination.about}</span>
            </span>
            <span className="text-xs text-muted">{inWords(destination.kind)}</span>
          </button>
        ))}
      </div>
      <Problem error={query.error} />
      <p role="status" className={active < 0 ? "px-3 py-4 text-muted" : "sr-only"}>
        {active >= 0 ? `${destinations.length} found` : query.isFetching ? "Searching…" : "Nothing has this name."}
      </p>
    </div>
  );
}

/** The command palette, and the button that opens it where there is no keyboard. */
export function Palette() {
  const dialog = useRef<HTMLDialogElement>(null);
  const [isOpen, setOpen] = useState(false);
  useEffect(() => {
    function toggle(event: globalThis.KeyboardEvent) {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey) || event.altKey || event.defaultPrevented) return;
      event.preventDefault();
      setOpen((wasOpen) => !wasOpen);
    }
    addEventListener("keydown", toggle);
    return () => removeEventListener("keydown", toggle);
  }, []);
  useEffect(() => (isOpen ? dialog.current?.showModal() : dialog.current?.close()), [isOpen]);

  return (
    <>
      <Button
        look="quiet"
        aria-keyshortcuts="Control+K Meta+K"
        className="font-normal lg:justify-start lg:border-line"
        onClick={() => setOpen(true)}
      >
        <Search size={16} aria-hidden />
        <span className="max-lg:sr-only">Go to…</span>
        <kbd aria-hidden className="ml-auto font-sans text-xs max-lg:hidden">
          {SHORTCUT}
        </kbd>
      </Button>
      <dialog
        ref={dialog}
        aria-label="Command palette"
        closedby="any"
        onClose={(event) => setOpen(event.currentTarget.open)}
        className="mx-auto mt-4 w-xl rounded-lg border border-line bg-surface text-ink shadow-xl backdrop:bg-[#0007] sm:mt-24"
      >
        {isOpen && <Finder close={() => setOpen(false)} />}
      </dialog>
    </>
  );
}
