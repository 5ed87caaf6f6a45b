import { AnswerValues } from "./answer-values.tsx";

interface BesideOutputProps {
  output: unknown;
  headers?: Record<string, string> | undefined;
  file?: Record<string, unknown> | undefined;
  content?: Record<string, unknown>[] | undefined;
}

const Part = ({ title, of }: { title: string; of: unknown }) => (
  <div className="space-y-2">
    <h3 className="font-semibold">{title}</h3>
    <div>
      <AnswerValues of={of} />
    </div>
  </div>
);

/** Shows what a system answered besides its output: an API's headers or file, or an MCP server's other content. */
export function BesideOutput({ output, headers, file, content }: BesideOutputProps) {
  const blocks = content?.map((block) => (block.type === "text" ? block.text : block));
  const isFileNew = file && !JSON.stringify([output, content]).includes(String(file.url));
  return (
    <>
      {headers && <Part title="Headers" of={headers} />}
      {isFileNew && <Part title="As a file" of={file} />}
      {blocks && <Part title="Other content" of={blocks.length === 1 ? blocks[0] : blocks} />}
    </>
  );
}
