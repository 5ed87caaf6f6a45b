import { useState } from "react";
import { Button } from "./button.tsx";

/** Drawing thousands of rows at once would freeze the page for seconds. */
export const ROWS_AT_ONCE = 100;

/** Pages a list that is already loaded. Returns the rows to draw and, while there are more, the button that adds them. */
export function useFirstRows<Row>(rows: Row[]) {
  const [count, setCount] = useState(ROWS_AT_ONCE);
  const showMore = rows.length > count && (
    <Button className="w-full" onClick={() => setCount(count * 2)}>
      Show more ({rows.length - count} not shown)
    </Button>
  );
  return [rows.slice(0, count), showMore] as const;
}
