/** German words for what systems mostly describe in English. README.md explains the notation. */
export const GERMAN = `
Rechnung, Rechnungen, invoice
Eingangsrechnung, Eingangsrechnungen, Beleg, Belege > voucher, bill, receipt, Beleg
Gutschrift, Gutschriften, credit note
Angebot, Angebote, quote
Bestellung, Bestellungen, Auftrag, Aufträge, order
Kunde, Kunden, customer ~ contact
Lieferant, Lieferanten, supplier ~ contact
Kontakt, Kontakte, contact
Zahlung, Zahlungen, payment
bezahlen, zahlen > pay, payment
Erstattung, erstatten, refund
Überweisung, Überweisungen, überweisen > transfer, payment
Konto, Konten, account
Kontostand, Saldo, balance
Umsatz, Umsätze, Buchung, Buchungen > transaction
buchen > book
Steuer, Umsatzsteuer, Mehrwertsteuer > tax, vat
Entwurf, Entwürfe, draft
Artikel, Produkt, Produkte > item, product
Preis, Preise, price
Nachricht, Nachrichten, message
Anhang, Anhänge, attachment
Datei, Dateien, file
Benutzer, Nutzer, Mitarbeiter > user, member, employee
Aufgabe, Aufgaben, task
Termin, Termine > event, appointment
Kommentar, Kommentare, comment
Bericht, Berichte, report
senden, sende, schicken, verschicken > send
suchen, suche, finden, finde > search
stornieren, storniere, kündigen > cancel, void
schließen, schließe > close, state, status
offen, offene, unbezahlt, unbezahlte > open, unpaid, status
`;
