import { useNavigate, useSearch } from "@tanstack/react-router";
import { use, useState } from "react";
import { IsOnShow } from "./kept-tab.tsx";

/** A filter, tab or selection that lives in the URL. The empty string removes it. The URL belongs to the tab on show. */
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
  return use(IsOnShow) ? [search[name] ?? "", set] : ["", () => {}];
}

/** A selection in the URL that a kept tab still has when the person comes back to it. */
export function useKeptUrlState(name: string): [string, (value: string) => void] {
  const [inUrl, set] = useUrlState(name);
  const [last, setLast] = useState(inUrl);
  if (inUrl && inUrl !== last) setLast(inUrl);
  return [inUrl || last, set];
}
