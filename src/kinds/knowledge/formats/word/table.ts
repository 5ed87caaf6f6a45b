// Reads a Word table's rows and merged cells (17.4).
import type { Piece } from "../../document.ts";
import { childAt, childrenOf, type Element } from "../markup.ts";
import type { SpanningCell, SpanningRow } from "../tables/spans.ts";
import { isOn, numberAt } from "./styles.ts";

const MOST_COLUMNS = 1000;
const WRAPPERS = new Set(["sdt", "sdtContent", "customXml", "ins", "moveTo"]);

/** Returns the rows of a table or the cells of a row, including those inside content controls. */
const partsOf = (parent: Element, name: string): Element[] =>
  childrenOf(parent).flatMap((child) =>
    WRAPPERS.has(child.name) ? partsOf(child, name) : child.name === name ? child : [],
  );

const columnsAt = (element: Element, ...path: string[]) => Math.min(numberAt(element, ...path) ?? 0, MOST_COLUMNS);

function continues(cell: Element, merge: "vMerge" | "hMerge"): boolean {
  const element = childAt(cell, "tcPr", merge);
  return element !== undefined && element.attributes.val !== "restart";
}

export function readRows(table: Element, readBlocks: (cell: Element) => Piece[]): SpanningRow[] {
  /** The cells of the row above, by the column in which they start. */
  let above = new Map<number, SpanningCell>();
  return partsOf(table, "tr")
    .filter((row) => !childAt(row, "trPr", "del"))
    .map((row) => {
      const own = new Map<number, SpanningCell>();
      let column = Math.max(0, columnsAt(row, "trPr", "gridBefore"));
      const cells: SpanningCell[] = Array.from({ length: column }, () => ({ pieces: [], columns: 1, rows: 1 }));
      let left: SpanningCell | undefined;
      for (const element of partsOf(row, "tc").filter((cell) => !childAt(cell, "tcPr", "cellDel"))) {
        const columns = Math.max(1, columnsAt(element, "tcPr", "gridSpan"));
        const upper = continues(element, "vMerge") ? above.get(column) : undefined;
        if (left && continues(element, "hMerge")) {
          if (left.rows === 1) left.columns += columns;
        } else {
          left = upper ?? { pieces: readBlocks(element), columns, rows: 0 };
          left.rows++;
          own.set(column, left);
          if (!upper) cells.push(left);
        }
        column += columns;
      }
      above = own;
      return { cells, isMarked: isOn(childAt(row, "trPr", "tblHeader")) };
    });
}
