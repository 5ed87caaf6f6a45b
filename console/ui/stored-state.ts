import { useSyncExternalStore } from "react";

function subscribe(onChange: () => void) {
  addEventListener("storage", onChange);
  return () => removeEventListener("storage", onChange);
}

/** Keeps a value in this browser, the same for all its tabs. */
export function useStoredState(key: string): [string, (value: string) => void] {
  function set(value: string) {
    if (value) localStorage.setItem(key, value);
    else localStorage.removeItem(key);
    // The browser tells only the other tabs.
    dispatchEvent(new Event("storage"));
  }
  return [useSyncExternalStore(subscribe, () => localStorage.getItem(key) ?? ""), set];
}
