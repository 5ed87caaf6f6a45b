// Lists the values of an answer, with each file's handle as one link that downloads it.
import { isObject } from "../json.ts";
import { Exact, ValuesTable } from "./values.tsx";

const FILE_PATH = /^\/api\/v1\/orgs\/[\w-]+\/files\/file_\w+$/;

/** A system could answer with a look-alike, so only an address of this server's own files becomes a link. */
export function asHandle(value: unknown) {
  if (!isObject(value) || Object.keys(value).length !== 4) return undefined;
  const { url, name, contentType, size } = value;
  if (typeof url !== "string" || typeof contentType !== "string" || typeof size !== "number") return undefined;
  if (!url.startsWith(location.origin) || !FILE_PATH.test(url.slice(location.origin.length))) return undefined;
  return { url, contentType, size, name: typeof name === "string" ? name : "the file" };
}

export function AnswerValues({ of }: { of: unknown }) {
  const handles = new Map<unknown, ReturnType<typeof asHandle>>();
  function withUrls(value: unknown): unknown {
    const handle = asHandle(value);
    if (handle) {
      handles.set(handle.url, handle);
      return handle.url;
    }
    if (Array.isArray(value)) return value.map(withUrls);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, withUrls(member)]));
  }
  function showFile(_path: string, value: unknown) {
    const file = handles.get(value);
    return (
      file && (
        <>
          <a href={file.url} className="link">
            Download <Exact text={file.name} />
          </a>{" "}
          <span className="text-muted">
            {file.contentType}, {file.size.toLocaleString("en")} bytes
          </span>
        </>
      )
    );
  }
  return <ValuesTable of={withUrls(asHandle(of) ? { file: of } : of)} show={showFile} />;
}
