// A real SMTP server on loopback, which keeps what it is given.
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import PostalMime from "postal-mime";
import { SMTPServer } from "smtp-server";

export const FROM = "countersign@example.test";

export async function startMailServer(options = {}) {
  const post = {
    mails: [],
    to: (address) => post.mails.filter(({ recipients }) => recipients.includes(address)),
    /** Addresses whose next mail is turned away for now. */
    busy: new Set(),
    stop: () => new Promise((closed) => server.close(closed)),
  };
  const server = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    disabledCommands: options.cert ? [] : ["STARTTLS"],
    // Like Google's relay, it turns away a client that greets it with an address or a name without a domain.
    onMailFrom: (_address, { hostNameAppearsAs }, done) =>
      done(
        /^[\w-]+(\.[\w-]+)+$/.test(hostNameAppearsAs)
          ? null
          : Object.assign(new Error("4.7.0 Try again later, closing connection. (EHLO)"), { responseCode: 421 }),
      ),
    onRcptTo: ({ address }, _session, done) =>
      done(post.busy.delete(address) ? Object.assign(new Error("Try later"), { responseCode: 451 }) : null),
    async onData(stream, { envelope, secure, user, hostNameAppearsAs: greeting }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      // A sender that is killed in the middle of a mail has delivered nothing.
      const whole = await buffer(stream).catch(() => undefined);
      if (!whole) return;
      post.mails.push({ ...(await PostalMime.parse(whole)), recipients, secure, user, greeting });
      done();
    },
    ...options,
  });
  // A client that refuses our certificate hangs up.
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  post.port = server.server.address().port;
  post.env = { COUNTERSIGN_SMTP_URL: `smtp://127.0.0.1:${post.port}`, COUNTERSIGN_MAIL_FROM: FROM };
  return post;
}

export const linkIn = ({ text }) => /http\S+/.exec(text)[0];
