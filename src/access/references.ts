/**
 * Stands for one string or number in the output of an earlier write. Only `writes.ref` in sandboxed code makes one, and it
 * travels beside a call's input, so no JSON can pass for it.
 */
export interface WriteReference {
  /** The keys and indexes that lead to its place in the input, which holds null there. */
  at: (string | number)[];
  /** The field of the earlier write's output, such as `data.id`. */
  path: string;
  /** In a test the earlier write was only prepared, and `standIn` takes the place of its output. */
  source: { writeId: string } | { operation: string; standIn: unknown };
}
