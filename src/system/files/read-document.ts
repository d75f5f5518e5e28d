import { type Document, isMap, isNode, isPair, isScalar, isSeq, type Scalar, visit, type YAMLMap } from "yaml";
import { messageOf } from "../../support/errors.js";
import { isLongInteger } from "../../support/exact-numbers.js";
import { type ListLimit, Meter } from "./meter.js";
import { explainSyntax, type Fail, isIdentifier, lineAround, mistakeIn } from "./mistakes.js";
import { inlineAliases, parseYaml } from "./parse-yaml.js";
import { InputError, type Locate, type Path } from "./problems.js";
import { readText } from "./read-text.js";
import { scanJson } from "./scan-json.js";
import { withToolListsExpanded } from "./tool-lists.js";

/** A YAML or JSON file as plain JSON, with a way back to its lines and to each scalar as it was typed. */
export type Source = { value: unknown; locate: Locate; typedAt(path: Path): string | undefined };

export function readDocument(file: string, listLimit?: ListLimit): Source {
  return parseSource(readText(file), file, listLimit);
}

export function parseSource(given: string, file: string, listLimit?: ListLimit): Source {
  const placeOf = (offset: number) => ({ file, line: lineAround(given, offset).number });
  const fail: Fail = (offset, mistake) => {
    throw new InputError([{ ...placeOf(offset), ...mistake }]);
  };
  // JSON is read as the YAML that it also is, whatever the file is called.
  const json = scanJson(given, fail, new Meter(fail, listLimit));
  const text = typeof json === "string" ? json : given;
  const isJson = typeof json === "string" || /\.jsonc?$/i.test(file);
  const document = onlyDocument(text, isJson, fail, listLimit);

  visit(document, (_key, node, ancestors) => {
    const offset = offsetOf(node);
    if (isNode(node) && node.tag && !CORE_TAG.test(node.tag)) {
      fail(offset, { cause: "This tag is not JSON.", hint: "Remove it." });
    }
    if (isMap(node)) refuseRepeatedKeys(node, fail);
    if (!isScalar(node)) return;
    const mistake = mistakeIn(node, { text, isJson, ancestors });
    if (mistake) fail(offset, mistake);
    if (typeof node.value === "number" && !isLongBound(node, ancestors.at(-1))) settleNumber(node, node.value, fail);
  });
  inlineAliases(document, fail);

  return withToolListsExpanded({
    value: plainValueOf(document, fail),
    locate: (path) => placeOf(walk(document, path).offset),
    typedAt: (path) => {
      const { node } = walk(document, path);
      return isScalar(node) ? node.source : undefined;
    },
  });
}

const CORE_TAG = /:(str|int|float|bool|null|map|seq|merge)$/;

const offsetOf = (node: unknown) => (isNode(node) ? (node.range?.[0] ?? 0) : 0);

function onlyDocument(text: string, isJson: boolean, fail: Fail, listLimit?: ListLimit): Document {
  const documents = parseYaml(text, fail, { stringKeys: true, listLimit });
  const [error] = documents.flatMap(({ errors, warnings }) => errors[0] ?? warnings[0] ?? []);
  if (error) fail(error.pos[0], explainSyntax(error, lineAround(text, error.pos[0]).text, isJson));
  // A --- after the last line starts a document that holds nothing.
  const [document = documents[0], second] = documents.filter(({ contents }) => !isScalar(contents) || contents.source);
  if (document && !second) return document;
  const hint = "Remove the --- line, so that the file holds one document.";
  return fail(second?.range[0] ?? 0, { cause: "This file holds multiple documents.", hint });
}

function refuseRepeatedKeys({ items }: YAMLMap, fail: Fail): void {
  const seen = new Set<string | undefined>();
  for (const key of items.map((pair) => pair.key).filter(isScalar)) {
    const cause = `Keys must be unique, and "${key.source}" is used twice.`;
    if (seen.has(key.source)) fail(offsetOf(key), { cause, hint: "Keep one of the two." });
    seen.add(key.source);
  }
}

/** A schema's `maximum: 9223372036854775807` is no id, and must stay a number. */
function isLongBound({ source }: Scalar, parent: unknown): boolean {
  const key = isPair(parent) && isScalar(parent.key) ? String(parent.key.value) : "";
  return isLongInteger(source) && /^(m|exclusiveM)(in|ax)imum$/.test(key);
}

function settleNumber(node: Scalar, value: number, fail: Fail): void {
  const typed = node.source ?? "";
  if (isIdentifier(typed)) node.value = typed;
  else if (!Number.isFinite(value)) {
    const hint = "Put it in quotes for text, or write it in plain digits.";
    fail(offsetOf(node), { cause: `${typed} is no finite number.`, hint });
  }
}

function plainValueOf(document: Document, fail: Fail): unknown {
  try {
    return JSON.parse(JSON.stringify(document.toJS() ?? null));
  } catch (cause) {
    return fail(0, { cause: `${messageOf(cause)}.`, hint: "Check the file's merge keys (<<)." });
  }
}

/** The node at a path, and the offset of the deepest part of the path that exists. */
function walk(document: Document, path: Path): { node: unknown; offset: number } {
  let node: unknown = document.contents;
  let offset = offsetOf(node);
  const pairIn = (map: unknown, key: string | number): { key: unknown; value: unknown } | undefined => {
    if (isSeq(map)) return map.items.map((item) => pairIn(item, key)).find(Boolean);
    if (!isMap(map)) return undefined;
    const named = (name: string) => map.items.find((pair) => isScalar(pair.key) && pair.key.source === name);
    return named(String(key)) ?? pairIn(named("<<")?.value, key);
  };
  for (const key of path) {
    if (key === 0 && !isSeq(node)) continue; // One value stood where a list belongs.
    const pair = isSeq(node) ? { key: node.items[Number(key)], value: node.items[Number(key)] } : pairIn(node, key);
    if (!isNode(pair?.key)) return { node: undefined, offset };
    offset = offsetOf(pair.key);
    node = pair.value;
  }
  return { node, offset };
}
