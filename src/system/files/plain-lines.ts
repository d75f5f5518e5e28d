const NAME = String.raw`\w[\w.-]{0,99}`;
const WORDS = String.raw`[\w\u00c0-\ud7ff][^\n\r:#,[\]{}]{0,999}`;
const SCALAR = String.raw`(?:${WORDS}|"[^"\\\n]{0,999}"|'[^'\n]{0,999}')`;
const BRACED = String.raw`\{ ?${NAME}: ${SCALAR}(?:, ${NAME}: ${SCALAR}){0,99} ?\}`;
const PLAIN_LINE = new RegExp(
  String.raw`( *)(- +)?(?:(${NAME}):(?: +|(?=\n)))?(${SCALAR}|${BRACED})?(?: #.{0,999})?\n`,
  "y",
);
const PARTS = new RegExp(`[{}:,]|${SCALAR}`, "g");

/** A line of YAML such as `- key: value` or `- { key: value }`, with no character that could be read in another way. */
export function plainLineAt(text: string, offset: number) {
  PLAIN_LINE.lastIndex = offset;
  const [, indent = "", dash = "", name, value] = PLAIN_LINE.exec(text) ?? [];
  if (dash === "" && name === undefined) return undefined;
  return { indent: indent.length, dash: dash.length, name, value, end: PLAIN_LINE.lastIndex };
}

/** The scalars and the punctuation in the value of such a line. */
export function partsOf(value: string): string[] {
  return value.startsWith("{") ? (value.match(PARTS) ?? []) : [value];
}
