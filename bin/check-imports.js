// Checks the structure of src/ and console/ from their imports, type imports included. `npm run lint` runs it.
import { existsSync, globSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { parse } from "@babel/parser";

/** The folders of src/. A folder may import only from those after it. docs/architecture.md says what each is for. */
const FOLDERS = [
  "cli",
  "http",
  "mcp",
  "app",
  "builder",
  "actions",
  "upkeep",
  "configuration",
  "monitor",
  "people",
  "resources",
  "connections",
  "triggers",
  "runs",
  "gate",
  "writes",
  "proofs",
  "access",
  "validation",
  "notifications",
  "upstream",
  "files",
  "impact",
  "shapes",
  "catalog",
  "log",
  "identity",
  "kinds",
  "sandbox",
  "platform",
];

/** The project's own files that this file imports. A lazy import, `import("…")`, is marked. */
function importsOf(file) {
  const source = readFileSync(file, "utf8");
  const plugins = file.endsWith(".tsx") ? ["typescript", "jsx"] : ["typescript"];
  const atTop = parse(source, { sourceType: "module", plugins }).program.body.map((node) => node.source?.value);
  const lazy = [...source.matchAll(/\bimport\(\s*"([^"]+)"/g)].map(([, path]) => path);
  return [...atTop, ...lazy]
    .filter((path) => path?.startsWith("."))
    .map((path) => ({ path: posix.join(posix.dirname(file), path), isLazy: !atTop.includes(path) }));
}

const folderOf = (file) => (file.startsWith("src/") ? file.split("/")[1] : undefined);

function faultOfImport(file, { path, isLazy }) {
  const [from, to] = [folderOf(file), folderOf(path)];
  if (!to || from === to) return undefined;
  if (!from) {
    const isConsoleDoor = /^console\/(api|json|vite\.config)\.ts$/.test(file);
    return isConsoleDoor ? undefined : `imports ${path}. The console knows the server only through console/api.ts.`;
  }
  if (FOLDERS.indexOf(to) < FOLDERS.indexOf(from)) return `imports ${path}, but ${to}/ is above ${from}/.`;
  const door = `src/${to}/index.ts`;
  return !isLazy && path !== door && existsSync(door) ? `imports ${path}. Import from ${door} instead.` : undefined;
}

function findCycles(imports) {
  const [cycles, finished] = [[], new Set()];
  function visit(file, trail) {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file]);
    else if (!finished.has(file)) {
      for (const { path } of imports.get(file) ?? []) visit(path, [...trail, file]);
      finished.add(file);
    }
  }
  for (const file of imports.keys()) visit(file, []);
  return cycles;
}

const files = globSync("{src,console}/**/*.{ts,tsx}", { exclude: ["**/*.test.ts"] })
  .map((file) => file.replaceAll("\\", "/"))
  .sort();
const imports = new Map(files.map((file) => [file, importsOf(file)]));
const sourceFiles = files.filter(folderOf);

const faults = [
  ...[...new Set(sourceFiles.map(folderOf))]
    .filter((folder) => !FOLDERS.includes(folder))
    .map((folder) => `src/${folder} is not in the list of folders in bin/check-imports.js.`),
  ...[...new Set(sourceFiles.map(posix.dirname))]
    .filter((folder) => !existsSync(`${folder}/README.md`))
    .map((folder) => `${folder} has no README.md that says what it is for.`),
  ...files.flatMap((file) =>
    imports
      .get(file)
      .flatMap((each) => faultOfImport(file, each) ?? [])
      .map((fault) => `${file} ${fault}`),
  ),
  ...findCycles(imports).map((cycle) => `${cycle[0]} is in an import cycle: ${cycle.join(" → ")}`),
];
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
