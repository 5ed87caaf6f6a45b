// Turns the files that someone picked into a description and the files beside it.
export interface Picked {
  path: string;
  text: string;
}

const MAY_BE_PART = /\.(json|ya?ml)(\.gz)?$/i;
const SAYS_ITS_DIALECT =
  /^["']?(openapi|swagger)["']?\s*:|"(openapi|swagger)"\s*:\s*"\d|"discoveryVersion"|getpostman\.com/m;

const textOf = (file: File) =>
  file.name.endsWith(".gz")
    ? new Response(file.stream().pipeThrough(new DecompressionStream("gzip"))).text()
    : file.text();

export function readPicked(files: File[]): Promise<Picked[]> {
  const isPart = ({ name, webkitRelativePath: path }: File) =>
    !path || (MAY_BE_PART.test(name) && !/\/(node_modules|\.\w+)\//.test(path));
  return Promise.all(
    files
      .filter(isPart)
      .map(async (file) => ({ path: file.webkitRelativePath || file.name, text: await textOf(file) })),
  );
}

/** A lone file is sent whatever it holds, so that the server can say what is wrong with it. */
export const descriptionsAmong = (picked: Picked[]): Picked[] =>
  picked.length === 1 ? picked : picked.filter(({ text }) => SAYS_ITS_DIALECT.test(text));

/** Paths go by way of the top folder, and the description is among them, because its files may refer back to it. */
export function uploadOf(root: Picked, picked: Picked[]) {
  const top = "../".repeat(root.path.split("/").length - 1);
  const files = Object.fromEntries([root, ...picked].map(({ path, text }) => [top + path, text]));
  return { document: root.text, ...(picked.length > 1 && { files }) };
}
