import { Download } from "lucide-react";
import { useOrg } from "../shell/org.ts";

interface ExportProps {
  of: "log" | "access-report";
  format: "csv" | "jsonl";
  filter: Record<string, string | undefined>;
}

/** A plain download link, so that the browser streams the export to disk. */
export function ExportLink({ of, format, filter }: ExportProps) {
  const { org } = useOrg();
  const query = new URLSearchParams({ format });
  for (const [name, value] of Object.entries(filter)) if (value) query.set(name, value);
  return (
    <a className="button" href={`/api/v1/orgs/${org}/${of}/export?${query}`} download>
      <Download size={16} aria-hidden />
      <span className="sr-only">Export as</span> {format === "csv" ? "CSV" : "JSON lines"}
    </a>
  );
}
