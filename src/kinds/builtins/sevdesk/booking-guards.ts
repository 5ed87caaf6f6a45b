// sevDesk accepts a wrong sign and an over-payment, and a read afterwards hides the second. Neither gets past here.
import { z } from "zod";
import { refuse } from "../method.ts";
import { get, ifFound, type Look, list, required } from "./lookups.ts";
import { checkAccount, transaction, type Voucher } from "./records.ts";
import { amount, amountOf, CURRENCY, centsOf, day, id, sizeOf } from "./values.ts";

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

/** Gives what has been paid and what is open, in cents and without a sign. */
export function standingOf(voucher: Voucher): { paid: bigint; open: bigint } {
  const { status, sumGross, paidAmount, currency } = voucher;
  const no = (why: string) => refuse(`Voucher ${voucher.id} ${why}`, { status, sumGross, paidAmount, currency });
  if (status === "paid") throw no("is already paid, so there is nothing to book.");
  if (status === "draft") throw no("is a draft. A person finalizes it in sevDesk, and then it can be booked.");
  if (status !== "open" && status !== "partly_paid")
    throw no("is neither open nor partly paid. Look at it in sevDesk.");
  if (voucher.enshrined) throw no("is locked (enshrined). Book it in sevDesk.");
  if (voucher.voucherType === "RV") throw no("is a recurring template. Book a voucher that was made from it.");
  if ((currency ?? CURRENCY) !== CURRENCY) throw no(`is not in ${CURRENCY}. Book it in sevDesk.`);
  if (sumGross === null || (paidAmount === null && status === "partly_paid"))
    throw no("does not show how much is open. Book it in sevDesk.");

  const [total, paid] = [centsOf(sumGross), centsOf(paidAmount ?? "0")];
  if (total <= 0n) throw no("has no positive total, so the sign of its payment is not known. Book it in sevDesk.");
  if (paid < 0n) throw no("has an earlier payment with the wrong sign. A person takes that back in sevDesk first.");
  if (paid >= total) throw no("is already paid, so there is nothing to book.");
  return { paid, open: total - paid };
}

export function checkAmount({ amount: given, type, difference }: Booking, { creditDebit }: Voucher, open: bigint) {
  if (creditDebit !== "C" && creditDebit !== "D")
    throw refuse("The voucher does not show whether it is an expense or income. Book it in sevDesk.");
  const sign = creditDebit === "C" ? -1n : 1n;
  const no = (why: string) => refuse(why, { amountToSettle: amountOf(sign * open) });
  const paying = sign * centsOf(given);
  if (paying === 0n) throw no("The amount is zero, so there is nothing to book.");
  if (paying < 0n) {
    const rule = sign < 0n ? "an expense, which takes a negative" : "income, which takes a positive";
    throw no(`The amount has the wrong sign: the voucher is ${rule} amount.`);
  }

  const over = paying - open;
  if (type === "FULL_PAYMENT" || type === "N") {
    if (difference !== undefined) throw no("A difference needs the type that explains it: CB, MTC, OF or O.");
    if (over > 0n) throw no("The amount is more than is open on the voucher, so it would be an over-payment.");
    if (over < 0n && type !== "N")
      throw no('The amount is less than is open on the voucher. If it is a partial payment, say so with type: "N".');
    if (over === 0n && type === "N") throw no("The amount settles the voucher, so it is not partial. Leave type out.");
    return;
  }
  if (over === 0n) throw no("The amount settles the voucher with no difference. Leave type and difference out.");
  if (type !== "O" && over > 0n !== (type === "OF"))
    throw no(`Type ${type} is for paying ${type === "OF" ? "more" : "less"} than is open.`);
  if (difference === undefined || centsOf(difference) !== sizeOf(over))
    throw no(`Type ${type} needs difference, which must be exactly how far the amount is from what is open.`);
}

/** Gives nothing where sevDesk describes no account at all. It then judges the id for itself. */
export async function accountFor({ checkAccountId, checkAccountTransactionId }: Booking, look: Look) {
  const alone = await ifFound(get(look, "CheckAccount", checkAccountId, checkAccount));
  const accounts = alone ? [alone] : ((await ifFound(list(look, "/CheckAccount", checkAccount))) ?? []);
  if (accounts.length === 0) return undefined;
  const account = accounts.find((each) => each.id === checkAccountId);
  const no = (why: string) => refuse(`Account ${checkAccountId} ${why}`);
  if (!account) throw no("is not in sevDesk. listCheckAccounts gives those that are.");
  if ((account.currency ?? CURRENCY) !== CURRENCY) throw no(`is not in ${CURRENCY}, as the voucher is.`);
  if (account.type === "online" && !checkAccountTransactionId)
    throw no("is an online account, so give checkAccountTransactionId. listTransactions finds it.");
  if (account.type !== null && account.type !== "online" && checkAccountTransactionId)
    throw no("is not an online account, so sevDesk makes the transaction. Leave checkAccountTransactionId out.");
  return account;
}

export async function transactionFor({ checkAccountTransactionId: wanted, ...given }: Booking, look: Look) {
  if (!wanted) return undefined;
  const found = await required(`transaction ${wanted}`, get(look, "CheckAccountTransaction", wanted, transaction));
  const no = (why: string) => refuse(`Transaction ${wanted} ${why}`, { status: found.status, amount: found.amount });
  if (found.deletedAt) throw no("has been deleted.");
  if (found.enshrined) throw no("is locked (enshrined).");
  if (found.status !== null && found.status !== "created" && found.status !== "linked")
    throw no("is already booked, or is private.");
  if (found.checkAccount && found.checkAccount.id !== given.checkAccountId) throw no("is on another account.");
  const [moved, paying] = [centsOf(found.amount ?? "0"), centsOf(given.amount)];
  if (moved * paying < 0n) throw no("has the other sign, so it is not this voucher's payment.");
  if (sizeOf(moved) < sizeOf(paying)) throw no("is for less than the amount.");
  return found;
}
