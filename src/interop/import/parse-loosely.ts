import jsonc from "jsonc-parser";
import { type Document, isPair, isScalar, visit } from "yaml";
import type { Json } from "../../support/json.js";
import {
  type Fail,
  isIdentifier,
  lineAround,
  type Mistake,
  mistakeInLine,
  oddSpaceIn,
} from "../../system/files/mistakes.js";
import { inlineAliases, parseYaml } from "../../system/files/parse-yaml.js";
import { InputError } from "../../system/files/problems.js";
import { NotJson, scanJson } from "../../system/files/scan-json.js";
import type { InputFile } from "./found.js";

/** Unlike the reader of a system's own files, this takes whatever the frameworks take: repeated keys, tags, `{topic}`. */
export function parseLoosely(text: string, path: string): Pick<InputFile, "value" | "fault"> {
  const fail: Fail = (offset, mistake) => {
    throw new InputError([{ file: path, line: lineAround(text, offset).number, ...mistake }]);
  };
  try {
    const json = scanJson(text, fail);
    if (!(json instanceof NotJson)) return { value: toJson(jsonc.parse(json, [], { allowTrailingComma: true })) };
    return /\.jsonc?$/i.test(path) ? fail(json.offset, whyNotJson(json, text)) : { value: yamlValueOf(text, fail) };
  } catch (error) {
    if (!(error instanceof InputError) || !error.problems[0]) throw error;
    return { fault: faultOf(error.problems[0]) };
  }
}

export function faultOf({ line, cause, hint }: Mistake & { line: number }): string {
  return `line ${line}: ${cause} ${hint.replace(/\.$/, "")}`;
}

/** These quote nothing of the line, which may hold a secret. */
function whyNotJson({ offset, code }: NotJson, text: string): Mistake {
  const rest = text.slice(offset, offset + 20);
  const [word] = /^(NaN|-?Infinity|None|True|False|undefined)\b/.exec(rest) ?? [];
  if (word) return { cause: `${word} is not JSON.`, hint: "Write a number, true, false, null, or text in quotes." };
  if (/^['“‘]/.test(rest)) return { cause: "These quotes are not JSON.", hint: 'Use straight double quotes (").' };
  const why = code.replace(/\B[A-Z]/g, " $&").toLowerCase();
  const hint = "Check the commas, brackets and quotes here and on the line above.";
  const line = lineAround(text, offset).text;
  // Comments are fine here, so one on the line is not the cause.
  return mistakeInLine(line.replaceAll("/", ""), true) ?? { cause: `This is not valid JSON: ${why}.`, hint };
}

function yamlValueOf(text: string, fail: Fail): Json {
  const documents = parseYaml(text, fail).filter(
    ({ contents, errors }) => errors.length > 0 || (contents && !(isScalar(contents) && contents.value === null)),
  );
  const [offset] = documents.find(({ errors }) => errors.length > 0)?.errors[0]?.pos ?? [];
  if (offset !== undefined) {
    // The library's message may quote a secret.
    const invalid = { cause: "This is not valid YAML.", hint: "Check the indentation, brackets and quotes." };
    fail(offset, mistakeInLine(lineAround(text, offset).text, false) ?? invalid);
  }
  const [document, second] = documents;
  if (second) fail(second.range[0], { cause: "The file holds several YAML documents.", hint: "Save each as a file." });
  if (!document) return null;
  keepNamesAsTyped(document, fail);
  inlineAliases(document, fail);
  try {
    return toJson(document.toJS());
  } catch {
    return fail(0, { cause: "A merge key (<<) or a tag cannot be applied.", hint: "Write the values out." });
  }
}

const NAMING_KEYS = new Set(["name", "id", "operationId", "agent", "role"]);

/** YAML would read the name 1.10 as 1.1, and 007 as 7. */
function keepNamesAsTyped(document: Document, fail: Fail): void {
  visit(document, {
    Scalar(place, node, ancestors) {
      const mistake = place === "key" ? oddSpaceIn(node) : undefined;
      if (mistake) fail(node.range?.[0] ?? 0, mistake);
      const { source = "", value } = node;
      if (typeof value !== "number" && typeof value !== "boolean") return;
      const parent = ancestors.at(-1);
      const isName = isPair(parent) && isScalar(parent.key) && NAMING_KEYS.has(String(parent.key.value));
      if (place === "key" || isName || isIdentifier(source)) node.value = source;
    },
  });
}

function toJson(value: unknown): Json {
  return JSON.parse(JSON.stringify(value ?? null, (key, inner) => (key === "__proto__" ? undefined : inner)));
}
