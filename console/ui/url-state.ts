import { useNavigate, useSearch } from "@tanstack/react-router";

/** A filter, tab or selection that lives in the URL. The empty string removes it. */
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
  return [search[name] ?? "", set];
}
