// Brings the many ways of writing a path to one: `{name}` for each parameter, and a query only for what is constant.
import type { JsonObject } from "../../../platform/json.ts";
import { hasDotSegment } from "../call.ts";
import { Unsupported } from "./references.ts";

export interface Template {
  path: string;
  /** The parameters that the path names, by name. `allowReserved` marks one that spans segments. */
  inPath: Map<string, { allowReserved: boolean }>;
  inQuery: string[];
  /** Query parameters that the path gives a value. */
  constant: string[];
}

export function readTemplate(written: string, declared: JsonObject[]): Template {
  const declares = (location: string, name: string) => declared.some((one) => one.in === location && one.name === name);
  const template: Template = { path: "", inPath: new Map(), inQuery: [], constant: [] };

  // Some descriptions tell two operations at one path apart by a fragment.
  const [route = "", ...query] = written
    .replace(/#.*/s, "")
    .replace(/\{[?&]([^{}]*)\}/g, (_expression, names: string) => {
      template.inQuery.push(...names.replaceAll("*", "").split(","));
      return "";
    })
    .replace(/(?<=\/):(\w+)/g, (text, name: string) => (declares("path", name) ? `{${name}}` : text))
    // Also `{+name}`, `{name*}`, `{name+}`, `{name=shelves/*}` and `{name:[0-9]{3}}`.
    .replace(/\{((?:[^{}]|\{\d+(?:,\d*)?\})+)\}/g, (_expression, inner: string) => {
      const name = declares("path", inner) ? inner : inner.replace(/^[+*]+|[:=?].*|[*+]$/g, "").trim();
      template.inPath.set(name, { allowReserved: /^[+*]|^[^:]*[*+]$|=.*\//.test(inner) });
      return `{${name}}`;
    })
    .split("?");

  const kept = query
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

  if (!route.startsWith("/") || hasDotSegment(route) || /[\p{Cc}\\]/u.test(route + kept.join("")))
    throw new Unsupported('Its path must start with "/" and hold no "." or ".." part, backslash or control character.');
  return { ...template, path: kept.length > 0 ? `${route}?${kept.join("&")}` : route };
}
