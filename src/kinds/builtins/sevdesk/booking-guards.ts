// sevDesk accepts a wrong sign and an over-payment, and later reads hide the over-payment. These guards refuse both.
import { z } from "zod";
import { refuse } from "../method.ts";
import { get, ifFound, type Look, list, required } from "./lookups.ts";
import { checkAccount, transaction, type Voucher } from "./records.ts";
import { abs, amount, CURRENCY, day, formatCents, id, toCents } from "./values.ts";

export const booking = z.strictObject({
  voucherId: id,
  amount: amount.describe('As on the bank statement: "-119.00" for an expense, "119.00" for income'),
  date: day,
  checkAccountId: id,
  checkAccountTransactionId: id.optional().describe("Needed for an online account, and for no other"),
  type: z
    .enum(["FULL_PAYMENT", "N", "CB", "MTC", "OF", "O"])
    .default("FULL_PAYMENT")
    .describe("N is a partial payment. CB, MTC, OF and O settle the voucher with a difference."),
  difference: amount.optional().describe("For CB, MTC, OF and O: how far the amount is from the open rest, unsigned"),
});
type Booking = z.output<typeof booking>;

/** Returns the paid and the open amount, in unsigned cents. Refuses a voucher that cannot be booked. */
export function paidAndOpen(voucher: Voucher): { paid: bigint; open: bigint } {
  const { status, sumGross, paidAmount, currency } = voucher;
  const fail = (why: string) => refuse(`Voucher ${voucher.id} ${why}`, { status, sumGross, paidAmount, currency });
  if (status === "paid") throw fail("is already paid, so there is nothing to book.");
  if (status === "draft") throw fail("is a draft. A person must finalize it in sevDesk before it can be booked.");
  if (status !== "open" && status !== "partly_paid")
    throw fail("is neither open nor partly paid. Look at it in sevDesk.");
  if (voucher.enshrined) throw fail("is locked (enshrined). Book it in sevDesk.");
  if (voucher.voucherType === "RV") throw fail("is a recurring template. Book a voucher that was made from it.");
  if ((currency ?? CURRENCY) !== CURRENCY) throw fail(`is not in ${CURRENCY}. Book it in sevDesk.`);
  if (sumGross === null || (paidAmount === null && status === "partly_paid"))
    throw fail("does not show how much is open. Book it in sevDesk.");

  const [total, paid] = [toCents(sumGross), toCents(paidAmount ?? "0")];
  if (total <= 0n) throw fail("has no positive total, so the sign of its payment is not known. Book it in sevDesk.");
  if (paid < 0n) throw fail("has an earlier payment with the wrong sign. A person must undo it in sevDesk first.");
  if (paid >= total) throw fail("is already paid, so there is nothing to book.");
  return { paid, open: total - paid };
}

/** Refuses an amount whose sign or size does not match the open amount and the type of booking. */
export function checkAmount({ amount: given, type, difference }: Booking, { creditDebit }: Voucher, open: bigint) {
  if (creditDebit !== "C" && creditDebit !== "D")
    throw refuse("The voucher does not show whether it is an expense or income. Book it in sevDesk.");
  const sign = creditDebit === "C" ? -1n : 1n;
  const fail = (why: string) => refuse(why, { amountToSettle: formatCents(sign * open) });
  const paying = sign * toCents(given);
  if (paying === 0n) throw fail("The amount is zero, so there is nothing to book.");
  if (paying < 0n) {
    const rule = sign < 0n ? "an expense, which takes a negative" : "income, which takes a positive";
    throw fail(`The amount has the wrong sign: the voucher is ${rule} amount.`);
  }

  const over = paying - open;
  if (type === "FULL_PAYMENT" || type === "N") {
    if (difference !== undefined) throw fail("A difference needs the type that explains it: CB, MTC, OF or O.");
    if (over > 0n) throw fail("The amount is more than is open on the voucher, so it would be an over-payment.");
    if (over < 0n && type !== "N")
      throw fail('The amount is less than is open on the voucher. If it is a partial payment, say so with type: "N".');
    if (over === 0n && type === "N")
      throw fail("The amount settles the voucher, so it is not partial. Leave type out.");
    return;
  }
  if (over === 0n) throw fail("The amount settles the voucher with no difference. Leave type and difference out.");
  if (type !== "O" && over > 0n !== (type === "OF"))
    throw fail(`Type ${type} is for paying ${type === "OF" ? "more" : "less"} than is open.`);
  if (difference === undefined || toCents(difference) !== abs(over))
    throw fail(`Type ${type} needs difference, which must be exactly how far the amount is from what is open.`);
}

/**
 * Returns the account to book on, after checking it. Returns undefined if sevDesk lists no accounts, and leaves the
 * check to sevDesk.
 */
export async function checkedAccount({ checkAccountId, checkAccountTransactionId }: Booking, look: Look) {
  const alone = await ifFound(get(look, "CheckAccount", checkAccountId, checkAccount));
  const accounts = alone ? [alone] : ((await ifFound(list(look, "/CheckAccount", checkAccount))) ?? []);
  if (accounts.length === 0) return undefined;
  const account = accounts.find((each) => each.id === checkAccountId);
  const fail = (why: string) => refuse(`Account ${checkAccountId} ${why}`);
  if (!account) throw fail("is not in sevDesk. Use listCheckAccounts to find the account.");
  if ((account.currency ?? CURRENCY) !== CURRENCY) throw fail(`is not in ${CURRENCY}, the voucher's currency.`);
  if (account.type === "online" && !checkAccountTransactionId)
    throw fail("is an online account, so give checkAccountTransactionId. listTransactions finds it.");
  if (account.type !== null && account.type !== "online" && checkAccountTransactionId)
    throw fail("is not an online account, so sevDesk makes the transaction. Leave checkAccountTransactionId out.");
  return account;
}

/** Returns the bank transaction that the booking names, if any. Refuses one that cannot be this payment. */
export async function checkedTransaction({ checkAccountTransactionId: wanted, ...given }: Booking, look: Look) {
  if (!wanted) return undefined;
  const found = await required(`transaction ${wanted}`, get(look, "CheckAccountTransaction", wanted, transaction));
  const fail = (why: string) => refuse(`Transaction ${wanted} ${why}`, { status: found.status, amount: found.amount });
  if (found.deletedAt) throw fail("has been deleted.");
  if (found.enshrined) throw fail("is locked (enshrined).");
  if (found.status !== null && found.status !== "created" && found.status !== "linked")
    throw fail("is already booked, or is private.");
  if (found.checkAccount && found.checkAccount.id !== given.checkAccountId) throw fail("is on another account.");
  const [moved, paying] = [toCents(found.amount ?? "0"), toCents(given.amount)];
  if (moved * paying < 0n) throw fail("has the opposite sign, so it is not this voucher's payment.");
  if (abs(moved) < abs(paying)) throw fail("is for less than the amount to book.");
  return found;
}
