// Normalizes the many ways of writing a path: each parameter becomes `{name}`, and only constants stay in the query.
import type { JsonObject } from "../../../platform/json.ts";
import { hasDotSegment } from "../call.ts";
import { Unsupported } from "./references.ts";

export interface Template {
  path: string;
  /** The parameters in the path, by name. `allowReserved` marks a parameter that may span several segments. */
  inPath: Map<string, { allowReserved: boolean }>;
  inQuery: string[];
  /** Query parameters that have a fixed value in the path. */
  constant: string[];
}

/** Parses a path as the description writes it. Throws `Unsupported` for a path that is unsafe to call. */
export function readTemplate(written: string, declared: JsonObject[]): Template {
  const declares = (location: string, name: string) => declared.some((one) => one.in === location && one.name === name);
  const template: Template = { path: "", inPath: new Map(), inQuery: [], constant: [] };

  // Some descriptions add a fragment to distinguish two operations at the same path.
  const [route = "", ...query] = written
    .replace(/#.*/s, "")
    .replace(/\{[?&]([^{}]*)\}/g, (_expression, names: string) => {
      template.inQuery.push(...names.replaceAll("*", "").split(","));
      return "";
    })
    .replace(/(?<=\/):(\w+)/g, (text, name: string) => (declares("path", name) ? `{${name}}` : text))
    // This also handles `{+name}`, `{name*}`, `{name+}`, `{name=shelves/*}` and `{name:[0-9]{3}}`.
    .replace(/\{((?:[^{}]|\{\d+(?:,\d*)?\})+)\}/g, (_expression, inner: string) => {
      const name = declares("path", inner) ? inner : inner.replace(/^[+*]+|[:=?].*|[*+]$/g, "").trim();
      template.inPath.set(name, { allowReserved: /^[+*]|^[^:]*[*+]$|=.*\//.test(inner) });
      return `{${name}}`;
    })
    .split("?");

  const constants = query
    .join("?")
    .split("&")
    .filter((pair) => {
      const [name = "", value = ""] = pair.split("=");
      const isInput = /^\{.*\}$/.test(value) && !declares("path", value.slice(1, -1));
      if (isInput && !route.includes(value)) template.inPath.delete(value.slice(1, -1));
      if (isInput || (!value && declares("query", name))) template.inQuery.push(name);
      else if (name) return template.constant.push(name);
      return false;
    });

  if (!route.startsWith("/") || hasDotSegment(route) || /[\p{Cc}\\]/u.test(route + constants.join("")))
    throw new Unsupported('Its path must start with "/" and hold no "." or ".." part, backslash or control character.');
  return { ...template, path: constants.length > 0 ? `${route}?${constants.join("&")}` : route };
}
