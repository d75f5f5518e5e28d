import { toSafeLine } from "../../../support/text.js";

const WORD = /^(["“(]*)(.*?)(["”,.:;?)]{0,4})$/su;
const PLAIN = /^(?:\p{L}+(?:['-]\p{L}+)*'?|\+?\d+(?:[-.,/:–]\d+)*%?|[→–—·±×…]|)$/u;

/**
 * Any text as one line of Markdown that holds no markup. Each word that is more than letters or a number becomes code,
 * because a backslash would not stop GitHub from making a link, a mention or an emoji of it.
 */
export function text(raw: string): string {
  const words = toSafeLine(raw).trim().split(/\s+/);
  const shown = words.map((word) => {
    const [, opening = "", core = "", closing = ""] = WORD.exec(word) ?? [];
    return PLAIN.test(core) && core !== "www" ? word : `${opening}${code(core)}${closing}`;
  });
  // "1." or "1)" at the start would open a list.
  return shown.join(" ").replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

export function code(raw: string): string {
  const line = toSafeLine(raw).trim() || " ";
  const ticks = ticksBeyond(line, 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `\`${line}\``;
}

export function fenced(language: string, lines: readonly string[]): string[] {
  const safe = lines.map(toSafeLine);
  const ticks = ticksBeyond(safe.join(" "), 3);
  return [`${ticks}${language}`, ...safe, ticks];
}

function ticksBeyond(content: string, least: number): string {
  return "`".repeat((content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
