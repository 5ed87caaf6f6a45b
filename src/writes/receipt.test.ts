import { expect, test } from "vitest";
import { RECEIPT_FIELDS } from "../platform/receipt-fields.ts";
import { receiptSchema } from "./receipt.ts";

test("code and bindings may read every field that a receipt can have", () => {
  expect(RECEIPT_FIELDS.toSorted()).toEqual(Object.keys(receiptSchema.shape).toSorted());
});
