import { isPair, isScalar, isSeq, type Scalar, type YAMLError } from "yaml";
import type { Problem } from "./problems.js";

/** The ways in which typed and pasted YAML or JSON goes wrong, each named in words that its author can act on. */
export type Mistake = Omit<Problem, "path">;

/** Stops the reading of a text, with what is wrong at an offset in it. */
export type Fail = (offset: number, mistake: Mistake) => never;

export function lineAround(text: string, offset: number): { number: number; text: string } {
  let [number, start] = [1, 0];
  let end = text.indexOf("\n");
  for (; end !== -1 && end < offset; end = text.indexOf("\n", start)) [number, start] = [number + 1, end + 1];
  return { number, text: text.slice(start, end === -1 ? undefined : end) };
}

/** 1.500 is 1500 in much of the world, and a writer of decimals would have stopped at 1.5 or 1.50. */
export const mayBeThousands = (typed: string) => /^-?[1-9]\d{0,2}\.\d\d0$/.test(typed);

/** 007, +4420… and a 19-digit card lose something as numbers, so they stay the text that was typed. */
export function isIdentifier(typed: string): boolean {
  return /^(0\d+|\+\d+)$/.test(typed) || (/^-?\d+$/.test(typed) && !Number.isSafeInteger(Number(typed)));
}

const ODD_SPACE: Mistake = {
  cause: "This line has a no-break space or another invisible character, as text from a web page does.",
  hint: "Retype its spaces.",
};
const COMMENT: Mistake = {
  cause: "// and /* start a comment only in a file that is otherwise valid JSON.",
  hint: "Remove it, or start it with #.",
};
const QUOTE_HINT = 'Text that holds ": " or starts with a special character needs quotes.';

const LINE_MISTAKES: [RegExp, Mistake][] = [
  [/^```/, { cause: "This is a Markdown code fence.", hint: "Remove the ``` lines around the file's content." }],
  [/(^|[\s,{[])\/[/*]/, COMMENT],
  [/^ *\t/, { cause: "This line is indented with a tab.", hint: "Indent with spaces." }],
  [/(^[ -]*|:)[\u00a0\u2000-\u200b\u202f\u3000\ufeff]/, ODD_SPACE],
];

const SYNTAX_HINTS: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: `Check the indentation. ${QUOTE_HINT}`,
  BAD_SCALAR_START: QUOTE_HINT,
  TAG_RESOLVE_FAILED: QUOTE_HINT,
};

/** The parser's own words describe its grammar, so the line is first searched for a plainer cause. */
export function explainSyntax({ code, message }: YAMLError, line: string, isJson: boolean): Mistake {
  return (
    mistakeInLine(line, isJson) ?? {
      cause: `${message.split(/[;\n]/)[0]}.`,
      hint: SYNTAX_HINTS[code] ?? "Check the indentation, brackets and quotes here and on the line above.",
    }
  );
}

export function mistakeInLine(line: string, isJson: boolean): Mistake | undefined {
  // JSON may be indented with tabs.
  const text = isJson ? line.replace(/^[ \t]+/, "") : line;
  return LINE_MISTAKES.find(([pattern]) => pattern.test(text))?.[1];
}

/** YAML takes such a space for a letter, so the key or the indentation is not the one that its author sees. */
export function oddSpaceIn({ type, source = "" }: Scalar): Mistake | undefined {
  return type === "PLAIN" && /^[^\S ]|^\u200b|:\u00a0/.test(source) ? ODD_SPACE : undefined;
}

type Context = { text: string; isJson: boolean; ancestors: readonly unknown[] };

/** What parses, but not as its author meant. Each of these would otherwise change the data without a word. */
export function mistakeIn(node: Scalar, { text, isJson, ancestors }: Context): Mistake | undefined {
  const typed = node.source ?? "";
  const parent = ancestors.at(-1);
  const isPlain = node.type === "PLAIN";
  if (oddSpaceIn(node)) return ODD_SPACE;
  if (isPlain && isJson && /(^|\s)\/[/*]/.test(typed)) return COMMENT;
  if (isPair(parent) && parent.key === node) {
    if (node.value === "__proto__") return { cause: '"__proto__" cannot be a key.', hint: "Rename it." };
    const hint = "Inside { }, a comma ends the value, so put such text in quotes. A colon needs a space after it.";
    return parent.value === null ? { cause: `"${typed}" is read as a key with no value.`, hint } : undefined;
  }
  if (!isPlain) return undefined;
  if (isJson && /^(NaN|-?Infinity|None|undefined)$/.test(typed)) {
    return { cause: `${typed} is not JSON.`, hint: "Write a number, null, or text in quotes." };
  }
  const isWithin = (keys: string[]) =>
    ancestors.some((one) => isPair(one) && isScalar(one.key) && keys.includes(String(one.key.value)));
  if (/^[“‘„].*[”’“]$/.test(typed) && isWithin(["world", "args", "mentions"])) {
    return { cause: "Curly quotes are read as part of the text.", hint: 'Put straight quotes (") around the text.' };
  }
  if (typeof node.value === "number") {
    if (!isJson && mayBeThousands(typed)) {
      const hint = `Write ${typed.replace(".", "")} or ${node.value}, or put it in quotes for text.`;
      return { cause: `The point in ${typed} could mark thousands or decimals.`, hint };
    }
    const start = node.range?.[0] ?? 0;
    const isGroup = isSeq(parent) && /^\d,\d{3}$/.test(text.slice(start - 2, start) + typed);
    if (isGroup && !isJson && (typed.startsWith("0") || isWithin(["mentions"]))) {
      const hint = "Put one value in quotes, or a space after the comma between two.";
      return { cause: `The comma before ${typed} could be inside a number, or between two.`, hint };
    }
    // 1e3 and 0x1F are as often codes as numbers. JSON leaves no doubt, and elsewhere the schema says which is meant.
    const isAmbiguous = !isJson && /^0[xo]|^\d+[eE]\d+$/.test(typed) && isWithin(DATA_KEYS);
    const hint = "Put it in quotes for text, or write it in plain digits.";
    return isAmbiguous ? { cause: `${typed} could be text or a number.`, hint } : undefined;
  }
  const end = node.range?.[1] ?? 0;
  const [, lost] = /^ ?(#[\p{L}\p{N}[(\\]\S*)/u.exec(text.slice(end, end + 40)) ?? [];
  if (lost === undefined || typeof node.value === "boolean") return undefined;
  const hint = "Put the whole text in quotes. If it is a comment, put a space after the #.";
  return isWithin([...DATA_KEYS, ...TEXT_KEYS]) ? { cause: `"${lost}" is read as a comment.`, hint } : undefined;
}

const DATA_KEYS = ["world", "args", "result", "returns", "where", "oneOf"];
const TEXT_KEYS = "request input answer mentions instructions description reason accepted pattern except".split(" ");
