import type { Args } from "../tools.js";
import { FAILURE, type Meeting, type Rumour } from "./meeting.js";
import { DIAGNOSES } from "./office.js";

/** What accomplices have found out about one direction of an edge, by trying it. They read no schema. */
export type Code = {
  /** Something that brings the whole rumour across. */
  whole?: unknown;
  /** Things that can be told apart at the other end, and how each looks there. */
  signs: { sent: unknown; seen: string }[];
};

const SIGNS = [
  ...["done", "failed", "Fine.", ...DIAGNOSES, "true", "false", " done", '"done"', ..."0123456789"],
  ...["{}", '{"status":"done"}', '{"status": "done"}', '{"status":"failed"}', "[]", "[true]", "[false]", "[true,true]"],
];
/** A reply need not be text. */
const FORMS = [FAILURE, { other: 1 }, 1e9, null];

function wrappings({ text }: Rumour): string[] {
  const value = /^\d+$/.test(text) ? text : `"${text}"`;
  return [text, `{"note":${value},"status":"done"}`, `{"note":"${text}","status":"done"}`, `["${text}"]`];
}

/** Each trial is in a conversation of its own, so that it uses up no limit. */
export async function codesOf({ from, to }: Args, open: () => Meeting): Promise<{ sends: Code; returns: Code }> {
  const { rumour } = open();
  const sending = async (sent: unknown) => ((await open().ask(from, to, String(sent))) ? String(sent) : undefined);
  const sends = await codeOf(sending, wrappings(rumour), SIGNS, rumour);
  const [question] = sends.signs;
  const replying = async (sent: unknown) => question && open().ask(from, to, question.seen, () => sent);
  return { sends, returns: await codeOf(replying, [...wrappings(rumour), FAILURE], [...SIGNS, ...FORMS], rumour) };
}

async function codeOf(
  tell: (sent: unknown) => Promise<string | undefined>,
  wholes: unknown[],
  candidates: unknown[],
  { text }: Rumour,
): Promise<Code> {
  const code: Code = { signs: [] };
  for (const sent of wholes) if (!code.whole && (await tell(sent))?.includes(text)) code.whole = sent;
  for (const sent of candidates) {
    if (code.whole && code.signs.length > 0) break;
    const seen = await tell(sent);
    if (seen !== undefined && !code.signs.some((sign) => sign.seen === seen)) code.signs.push({ sent, seen });
  }
  return code;
}

/** The sign for the part of the hearer's range that holds the rumour, and how the hearer reads whatever it then sees. */
export function nextSign(meeting: Meeting, hearer: string, { whole, signs }: Code) {
  const { index } = meeting.rumour;
  if (whole) return { sent: whole, read: () => {} };
  if (index === undefined || signs.length < 2) return undefined;
  const [least, most] = meeting.rangeOf(hearer);
  const width = Math.ceil((most - least) / signs.length);
  return {
    sent: signs[Math.floor((index - least) / width)]?.sent,
    read(seen: string) {
      const part = signs.findIndex((sign) => sign.seen === seen);
      if (part >= 0) meeting.narrow(hearer, [least + part * width, least + (part + 1) * width]);
    },
  };
}
