/** A download that is generated while it is read. Its length is unknown, and it is never held in memory as a whole. */
export class StreamedFile extends File {
  readonly #parts: AsyncIterator<string>;

  constructor(parts: AsyncIterator<string>, name: string, type: string) {
    super([], name, { type });
    this.#parts = parts;
  }

  override stream() {
    return new ReadableStream<Uint8Array<ArrayBuffer>>({
      pull: async (controller) => {
        const { done, value } = await this.#parts.next();
        if (done) controller.close();
        else controller.enqueue(Buffer.from(value));
      },
    });
  }
}

/** Returns a file name with today's date, such as `acme-log-2026-12-01.csv`. */
export const datedName = (org: string, what: string, ending: string): string =>
  `${org}-${what}-${new Date().toISOString().slice(0, 10)}.${ending}`;
