import { getDocumentProxy } from "unpdf";
import { asObject } from "../../../platform/json.ts";
import { type Extracted, type Piece, refusal } from "../document.ts";

/** Fonts often map common Han characters to the radicals that look like them. */
const RADICALS = /[\u2E80-\u2FDF]/g;

async function readPages(bytes: Buffer): Promise<Extracted> {
  // Without stopAtErrors, a damaged page would be kept with part of its text missing.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, stopAtErrors: true });
  try {
    const pieces: Piece[] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      const { items } = await page.getTextContent();
      const text = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
      pieces.push({ page: number, text: text.replace(RADICALS, (radical) => radical.normalize("NFKC")) });
      page.cleanup();
    }
    const { Title } = asObject((await pdf.getMetadata()).info);
    return { title: typeof Title === "string" ? Title : undefined, pieces };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

export async function readPdf(bytes: Buffer): Promise<Extracted> {
  const read = await readPages(bytes).catch((error) => {
    throw error instanceof Error && error.name === "PasswordException"
      ? refusal("encrypted", "This PDF is encrypted. Save a copy with no password, and upload that.")
      : refusal("damaged", "This PDF is damaged or cut short, or is not a PDF. Export it again, and upload that.");
  });
  if (read.pieces.some(({ text }) => /[\p{L}\p{N}]/u.test(text))) return read;
  throw refusal(
    "no_text",
    "This PDF has no text: it looks like a scan. Run text recognition (OCR) on it, and upload the result.",
  );
}
