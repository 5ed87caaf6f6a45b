// Measures and cuts text by the bytes that it takes inside an answer's JSON.

/** The bytes of the text as a JSON string, without its quotes. */
export const sizeOfText = (text: string): number => Buffer.byteLength(JSON.stringify(text)) - 2;

/** Returns the text if it fits, and otherwise its start and "…". `write` turns that into what the answer will hold. */
export function cutText(text: string, room: number, write: (text: string) => string = String): string {
  for (let length = Math.min(text.length, room); length > 0; length = Math.floor(length * 0.8)) {
    const written = write(length === text.length ? text : `${text.slice(0, length).replace(/\p{Surrogate}$/u, "")}…`);
    if (sizeOfText(written) <= room) return written;
  }
  return write(text && "…");
}
