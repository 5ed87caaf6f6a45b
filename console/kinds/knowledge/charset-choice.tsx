import { useState } from "react";
import { asObject } from "../../json.ts";
import { Button } from "../../ui/button.tsx";
import { Select } from "../../ui/fields.tsx";

const CHARSETS = {
  "windows-1252": "Western (Windows-1252)",
  "windows-1250": "Central European (Windows-1250)",
  "windows-1251": "Cyrillic (Windows-1251)",
  "windows-1253": "Greek (Windows-1253)",
  "windows-1254": "Turkish (Windows-1254)",
  "windows-1255": "Hebrew (Windows-1255)",
  "windows-1256": "Arabic (Windows-1256)",
  "windows-1257": "Baltic (Windows-1257)",
  "windows-874": "Thai (Windows-874)",
  macintosh: "Western (Mac Roman)",
  shift_jis: "Japanese (Shift JIS)",
  gb18030: "Simplified Chinese (GB 18030)",
  big5: "Traditional Chinese (Big5)",
  "euc-kr": "Korean (EUC-KR)",
  "utf-16le": "Unicode (UTF-16)",
};

export const needsCharset = (error: Error | undefined): boolean =>
  error !== undefined && "data" in error && asObject(error.data).cause === "not_utf8";

/** Offers to read a file again in an encoding that the person chooses. The commonest is chosen already. */
export function CharsetChoice({ choose }: { choose: (charset: string) => void }) {
  const [charset, setCharset] = useState<keyof typeof CHARSETS>("windows-1252");
  return (
    <div className="flex flex-wrap items-center gap-2">
      <div className="min-w-0">
        <Select aria-label="Encoding" options={CHARSETS} value={charset} onChange={setCharset} />
      </div>
      <Button onClick={() => choose(charset)}>Read in this encoding</Button>
    </div>
  );
}
