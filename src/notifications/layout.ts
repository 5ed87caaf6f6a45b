// Formats a letter as a mail or as a Slack message. Names from people and outside systems are escaped in both.
import type { Letter, Line } from "./wording.ts";

/** Slack requires escaping exactly these three characters, and they are also enough for HTML text between tags. */
const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function paragraph({ text, link }: Line): string {
  const anchor = link && `<br><a href="${escaped(link.url).replaceAll('"', "&quot;")}">${escaped(link.label)}</a>`;
  return `<p>${escaped(text)}${anchor ?? ""}</p>`;
}

export const asMail = ({ title, lines }: Letter) => ({
  subject: title,
  text: `${lines.map(({ text, link }) => (link ? `${text}\n${link.label}: ${link.url}` : text)).join("\n\n")}\n`,
  html: `<div style="font:15px/1.5 system-ui,sans-serif;max-width:36em"><h1 style="font-size:18px">${escaped(title)}</h1>${lines.map(paragraph).join("")}</div>`,
});

export function asSlack({ title, lines }: Letter) {
  const line = ({ text, link }: Line) =>
    `• ${escaped(text)}${link ? ` <${escaped(link.url)}|${escaped(link.label)}>` : ""}`;
  return { text: [`*${escaped(title)}*`, ...lines.map(line)].join("\n"), unfurl_links: false };
}
