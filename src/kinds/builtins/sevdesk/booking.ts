import { z } from "zod";
import { toFacts } from "../wording.ts";
import { booking, checkAmount, checkedAccount, checkedTransaction, paidAndOpen } from "./booking-guards.ts";
import { berlinDay, dayStart } from "./days.ts";
import { get, getVoucher, required, rowsOf } from "./lookups.ts";
import { voucherName } from "./names.ts";
import { bookingLog, transaction } from "./records.ts";
import { write } from "./settings.ts";
import { abs, CURRENCY, euros, exact, formatCents, reference, toCents } from "./values.ts";

const REASONS = { CB: "cash discount", MTC: "transfer costs", OF: "reminder fees", O: "another reason" };

function sentenceEnding({ type }: z.output<typeof booking>, left: bigint): string {
  if (type === "FULL_PAYMENT") return "";
  if (type === "N") return `, leaving ${euros(left)} open`;
  return `, and settle it with ${euros(abs(left))} ${left > 0n ? "less" : "more"} for ${REASONS[type]}`;
}

export const bookVoucher = write({
  summary: "Book a payment against a voucher",
  description:
    "The amount is sent as given: negative for an expense, positive for income. It must be exactly what is open (sumGross less paidAmount), unless type says otherwise.",
  class: "high",
  money: true,
  addsUp: true,
  input: booking,
  output: z.object({ voucherId: z.string(), amount: z.string(), status: z.string().nullable() }),
  seen: z.object({
    voucherId: z.string(),
    amount: z.string(),
    transactionId: z.string().nullable(),
    status: z.string(),
    paidAmounts: z.array(z.string()),
    payDates: z.array(z.string()),
  }),

  async plan(input, { look }) {
    const { voucherId, amount, date, type, checkAccountId } = input;
    const voucher = await required(`voucher ${voucherId}`, getVoucher(look, voucherId));
    const { paid, open } = paidAndOpen(voucher);
    checkAmount(input, voucher, open);
    const account = await checkedAccount(input, look);
    const moved = await checkedTransaction(input, look);

    const paying = abs(toCents(amount));
    const json = {
      amount: exact(amount),
      date: dayStart(date),
      type,
      checkAccount: reference("CheckAccount", checkAccountId),
      checkAccountTransaction: reference("CheckAccountTransaction", moved?.id),
    };
    return {
      sentence: `Book ${euros(paying)} against ${voucherName(voucher)}${sentenceEnding(input, open - paying)}`,
      facts: toFacts({
        Amount: `${amount} ${CURRENCY} (${voucher.creditDebit === "C" ? "paid out" : "received"})`,
        Date: date,
        Account: account?.name ?? `No. ${checkAccountId}`,
        Transaction:
          moved &&
          [`${moved.amount} ${CURRENCY}`, moved.valueDate, moved.payeePayerName, moved.paymtPurpose]
            .filter(Boolean)
            .join(", "),
        "Voucher date": voucher.voucherDate,
        "Voucher total": euros(paid + open),
        "Paid so far": euros(paid),
      }),
      steps: [{ method: "PUT", path: `/Voucher/${voucherId}/bookAmount`, json }],
      about: `sevDesk voucher ${voucherId}`,
      seen: {
        voucherId,
        amount,
        transactionId: moved?.id ?? null,
        status: type === "N" ? "partly_paid" : "paid",
        // sevDesk does not document whether a difference counts as paid, so either total is accepted.
        paidAmounts: (type === "N" ? [paying] : [paying, open]).map((cents) => formatCents(paid + cents)),
        payDates: [date, moved?.valueDate, voucher.payDate].flatMap((each) => each ?? []),
      },
    };
  },

  result: (answer, { seen: { voucherId, amount } }) => ({
    voucherId,
    amount,
    status: bookingLog.refine(({ toStatus }) => toStatus).parse(rowsOf(answer)[0]).toStatus,
  }),

  /**
   * A booking cannot carry a marker, so it is recognized by its effect. Any sign of another payment leaves it unknown.
   */
  async check({ look, since, seen: { voucherId, amount, transactionId, ...expected } }) {
    const { status, paidAmount, payDate } = await getVoucher(look, voucherId);
    if (status !== expected.status) return undefined;
    if (paidAmount === null ? status !== "paid" : !expected.paidAmounts.includes(paidAmount)) return undefined;
    if (payDate !== null && ![...expected.payDates, berlinDay(since)].includes(payDate)) return undefined;
    const moved = transactionId && (await get(look, "CheckAccountTransaction", transactionId, transaction));
    return moved && moved.status === "created" ? undefined : { voucherId, amount, status };
  },
});
