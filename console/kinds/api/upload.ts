// Turns the files that someone picked into an upload: an API description and the files that it may refer to.
export interface Picked {
  path: string;
  text: string;
}

const JSON_OR_YAML = /\.(json|ya?ml)(\.gz)?$/i;
const DECLARES_FORMAT =
  /^["']?(openapi|swagger)["']?\s*:|"(openapi|swagger)"\s*:\s*"\d|"discoveryVersion"|getpostman\.com/m;

/** Unlike `Blob.text`, a FileReader follows a byte-order mark, and so reads the UTF-16 that Windows programs save. */
async function readText(file: File): Promise<string> {
  const blob = file.name.endsWith(".gz")
    ? await new Response(file.stream().pipeThrough(new DecompressionStream("gzip"))).blob()
    : file;
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsText(blob);
  });
}

export function readPicked(files: File[]): Promise<Picked[]> {
  const isPart = ({ name, webkitRelativePath: path }: File) =>
    !path || (JSON_OR_YAML.test(name) && !/\/(node_modules|\.\w+)\//.test(path));
  return Promise.all(
    files
      .filter(isPart)
      .map(async (file) => ({ path: file.webkitRelativePath || file.name, text: await readText(file) })),
  );
}

/**
 * Returns the files that look like API descriptions. A single file is always returned, so that the server can say what
 * is wrong with it.
 */
export const findDescriptions = (picked: Picked[]): Picked[] =>
  picked.length === 1 ? picked : picked.filter(({ text }) => DECLARES_FORMAT.test(text));

/**
 * Builds the upload for the description `root`. Each path is relative to `root` and goes through the top folder. `root`
 * is listed among the files too, because the others may refer back to it.
 */
export function buildUpload(root: Picked, picked: Picked[]) {
  const top = "../".repeat(root.path.split("/").length - 1);
  const files = Object.fromEntries([root, ...picked].map(({ path, text }) => [top + path, text]));
  return { document: root.text, ...(picked.length > 1 && { files }) };
}
