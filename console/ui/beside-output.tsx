import { ValuesTable } from "./values.tsx";

interface BesideOutputProps {
  headers?: Record<string, string> | undefined;
  content?: Record<string, unknown>[] | undefined;
}

const Part = ({ title, of }: { title: string; of: unknown }) => (
  <div className="space-y-2">
    <h3 className="font-semibold">{title}</h3>
    <div>
      <ValuesTable of={of} />
    </div>
  </div>
);

/** Shows what a system answered besides its output: an API's headers, or an MCP server's other content. */
export function BesideOutput({ headers, content }: BesideOutputProps) {
  const blocks = content?.map((block) => (block.type === "text" ? block.text : block));
  return (
    <>
      {headers && <Part title="Headers" of={headers} />}
      {blocks && <Part title="Other content" of={blocks.length === 1 ? blocks[0] : blocks} />}
    </>
  );
}
