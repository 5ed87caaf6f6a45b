/** The everyday words of bookkeeping, billing and payments. README.md explains the notation. */
export const FINANCE = `
invoice, bill ~ document
bill, supplier invoice, purchase invoice, expense > voucher ~ purchase, received
invoice > invoice ~ issued
quote, estimate, quotation, proposal, offer
purchase order, po ~ order
order, reorder > order ~ purchase
credit note, credit memo ~ credit
credit, goodwill, store credit, account credit > credit ~ balance, credit note
receipt, voucher ~ attachment, expense
expense claim, expense report, reimbursement, reimburse, out of pocket, mileage ~ expense, receipt
expense, spend, spent, spending, cost, outgoing > spent, expense, transaction ~ usage, payment, cost
income, revenue, earnings, earn, turnover, sales, did we make, we made > profit, revenue, income ~ sales, balance transaction
p l, pnl, income statement, profit and loss, profitable, profitability, net income, margin, bottom line > profit loss, profit ~ report
asset, liability, equity, net worth, financial position > balance sheet ~ asset
cash flow, cash position, cash > cash, bank summary, balance ~ bank
receivable, owes us, owe us, owed to us, debtor, ar > receivable ~ invoice, aged
payable, we owe, do we owe, creditor, ap > payable ~ bill, aged
owe, owed, owing, debt, arrears > receivable, payable, balance, due ~ invoice, unpaid, aged
aging, ageing, aged
unpaid, outstanding, unsettled > unpaid, due, status ~ open, balance, aged
pay, payment, paid ~ charge, payout, transfer
settle, remit, remittance > pay, payment
payment, charge ~ transaction, payment intent
charge, collect, take payment, take a payment, debit > payment intent, charge, pay ~ payment
as paid, got paid, has paid > payment, pay
payment run, pay run > batch payment
prepayment, advance, deposit, down payment, retainer, paid in advance, upfront
overpayment, overpaid, paid twice, paid too much
refund, money back, pay back, repay > refund ~ reversal, credit note
returned goods, return > refund, credit note ~ return
dispute, chargeback ~ claim
contest, fight, challenge, counter > evidence, dispute
concede, give up > close, accept
fraud, fraudulent, suspicious, risky, scam ~ risk, review, warning
write off, written off, bad debt, uncollectible, uncollectable ~ void
void, annul ~ cancel, status
finalize, finalise ~ commit, approve, confirm
draft ~ status
allocate, allocation, apply, offset
against > allocation
reconcile, reconciled, reconciliation, unreconciled ~ bank transaction
journal, journal entry, posting ~ ledger
accrual, accrue, depreciation, adjustment, adjusting entry, correcting entry, reclass, amortization, provision > manual journal, journal ~ adjustment
general ledger, ledger, gl > journal, account, ledger
gl code, nominal code, account code, ledger account, gl account, coa > chart account, account
books, bookkeeping > organisation, organization ~ accounting
financial year, fiscal year, year end, base currency > financial year, organisation, organization
opening balance > conversion balance, opening balance
budget, forecast ~ plan
actual, variance > budget
transaction, movement ~ payment, entry
bank fee, bank charge, interest, bank statement, bank feed, statement line > bank transaction, transaction
checking, savings, current account > bank, bank account
iban, ach, sepa, direct debit > bank account, debit, mandate ~ payment method
money, funds > amount, balance, fund, money ~ payment, cash
how much > balance, amount, total ~ summary, report
transfer, wire, move money, send money ~ payout
payout, pay out, withdraw, withdrawal, cash out, disbursement, settlement ~ transfer
deposit, to our bank, in our bank, hit our bank, to the bank > payout, deposit ~ bank
top up, topup, add funds, add money
card, credit card, debit card > card, payment method ~ source
on file, saved card, stored card > payment method, source, card
for later, future payment, future use > setup, future
hold, authorization, authorisation, preauthorization, uncaptured ~ capture, payment intent
release a hold, release the hold > cancel, void
declined, failed, bounced, failure ~ status, error
retry, try again, reattempt > retry, pay, rerun ~ attempt, confirm
checkout, hosted page, payment page ~ session, payment link
self service, self serve, manage their own, portal
subscription, subscribe, subscriber, membership ~ plan
sign up, enroll, enrol, signup > subscription, register ~ account, user
plan, tier, package ~ subscription, price
upgrade, downgrade, switch plan, change plan > subscription, plan ~ price
renew, renewal > subscription, upcoming
churn, churned > subscription, canceled
trial ~ subscription
seat, licence, license > quantity, seat ~ subscription item
metered, usage, consumption, overage
prorate, proration
product, item, sku, goods, merchandise ~ service, price
inventory, stock, catalog, catalogue > item, product, inventory ~ quantity
line item, line, position ~ item
fee, surcharge, extra charge, one off charge, one time charge > fee, item ~ charge, balance transaction
price, pricing ~ cost, rate, amount, plan
discount, coupon, percent off ~ promotion
promo, promotion, promo code, discount code, voucher code, coupon code ~ coupon
tax, vat, gst, sales tax
vat number, vat id, tax number, ein, abn, tin > tax id, tax number, vat number
calculate, calculation, work out, compute ~ preview
preview, dry run, simulate ~ upcoming
currency, fx, forex ~ exchange
euro, eur, dollar, usd, pound, gbp, yen, franc > currency
seller, merchant, marketplace, connected account > connected account, merchant, account ~ payee, transfer
payee, recipient, beneficiary ~ contact, merchant
kyc, passport, identity, id check > identity, verification
shipping, delivery, shipment, postage, freight
payroll, salary, wage, payslip
point of sale, pos, card reader, till > terminal, reader, receipt
1099 > 1099, ten ninety nine
haven t paid, hasn t paid, not paid, not been paid, yet to pay, behind + payment, late + payment, late + paying > invoice, receivable ~ aged, unpaid
overdue, unpaid, outstanding, past due ~ invoice
mark + paid, record + paid, customer + paid, client + paid > payment, pay
debit + credit > trial balance ~ journal
bank + balance, cash + bank, money + bank, cash + have, money in and out > bank summary, balance
bought, purchase, spend money, receive money, petty cash, went out, came in > spent, transaction ~ expense, purchase
in + payout, fees + paid, processing fee, breakdown + payout, make up + payout, net amount > balance transaction
recharge, rebill, pass on, billable, bill back, on charge > billable, billable expense
use + overpayment, use + prepayment, use + credit, use + deposit, apply + credit > allocation
link + invoice, online + invoice > online, url ~ link
link + pay, link + buy, link + sell > payment link ~ checkout
claw back, clawback, take back, pull back, recall > reversal, reverse
place + hold, put + hold + card, authorize + card, hold + funds > payment intent, authorization
take + payment, accept + payment, charge + card, charge + customer, collect + from > payment intent, charge
customer + manage, customer + themselves, their own, page + update + card, link + update + card, billing page > portal
half price, percent + off, amount + off, free month, months free > coupon, discount
customer + plan, seats, billing cycle, billing period, billing date > subscription
next invoice, next bill, be billed, be charged, will + pay, will + owe > upcoming invoice, upcoming ~ preview
credit + balance, credit + account, credit + future, credit + next > customer balance, credit balance
api calls, usage based, per use > usage
cancel + invoice, cancel + bill, invoice + mistake, invoice + error > void ~ status
never + paid, won t + paid, never be paid, give up + invoice > uncollectible
lock date, company details, business details, registered address, legal name > organisation, organization
biggest expenses, gross profit, cost of sales, overheads, made or lost, make money, making money > profit loss
tb > trial balance
books + balance, balance + every account, balance + all accounts > trial balance
sell, we sell, we offer, service + sell, price list > product, item ~ price
landlord, utility, rent, wholesaler > supplier, contact ~ bill
sweep, top up + savings, between + bank > transfer
reclassify, recode, miscoded, write down, adjust + ledger, month end, year end adjustment > manual journal, journal
bid, tender, pitch > quote
credit + towards, credit + against, prepayment + against, overpayment + against, deposit + against, net off, match + credit > allocation
overbilled, overcharged, overcharge, billed too much > credit note, refund
charged twice, double charged, duplicate charge, duplicate payment, send back, give back, return + money, return + payment, reimburse + customer, undo + charge, reverse + charge > refund
code + discount, code + checkout, code + redeem, code + off, redeem > promotion code ~ coupon
lock in, issue + draft, ready + draft, draft + final > finalize ~ status
prorate, prorated, proration > upcoming, preview
split + payment, share + seller, their share, their cut, commission, pay + seller, pay + partner, pay + connected > transfer ~ application fee
our cut, platform fee, our commission > application fee
go through, went through, gone through, cleared > status
arrive, arrival, land + bank, get paid > payout, arrival
what + own, what + worth > balance sheet
customer + statement, who + paid + late > receivable, aged
stock level, on hand, in stock > quantity, item, inventory
receipt + email, email + receipt, send + receipt > receipt email
expiry, expiration, expire, exp
wallet > payment method, source, card
spending limit, spend limit, spend cap > spending limit
buy now, pay now, payment button, payment url, donation > payment link, checkout
instalment, installment, payment plan > schedule, subscription
cheque, wire + received, money + received, customer + sent + money, came in + invoice, receive + payment > payment
in one payment, in one bank, in one transfer, pay + together, pay + bills > batch payment, payment
cash in and out, inflow, outflow, opening + closing > bank summary, summary
bill + card, charge + saved, run + card > payment intent, charge
reduce + owed, reduce + invoice, knock + off, credit + invoice, partial credit > credit note
without charging, not charge, charge + later, keep + card > setup ~ payment method
payment terms, net 30, credit terms > payment terms, terms
raise + price, increase + price, lower + price, price + up, cheaper, more expensive > price ~ item, product
one time fee, one off fee, consulting fee, setup fee, late fee > charge, invoice item, item
on sale, flash sale > coupon, discount
`;
