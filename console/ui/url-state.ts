import { useNavigate, useSearch } from "@tanstack/react-router";
import { use, useState } from "react";
import { IsTabVisible } from "./kept-tab.tsx";

/**
 * Keeps a filter, tab or selection in the URL. Setting the empty string removes the parameter. Inside a hidden tab the
 * value is empty and cannot be set, because the URL belongs to the visible tab.
 */
export function useUrlState(name: string): [string, (value: string) => void] {
  const search = useSearch({ from: "__root__" });
  const navigate = useNavigate();
  const set = (value: string) =>
    void navigate({
      to: ".",
      search: (rest) => ({ ...rest, [name]: value || undefined }),
      replace: true,
      resetScroll: false,
    });
  return use(IsTabVisible) ? [search[name] ?? "", set] : ["", () => {}];
}

/** Works like `useUrlState`, but remembers the last value, so that a `KeptTab` still has it when the person returns. */
export function useKeptUrlState(name: string): [string, (value: string) => void] {
  const [inUrl, set] = useUrlState(name);
  const [last, setLast] = useState(inUrl);
  if (inUrl && inUrl !== last) setLast(inUrl);
  return [inUrl || last, set];
}
