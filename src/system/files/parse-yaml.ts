import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  Lexer,
  type Node,
  Parser,
} from "yaml";
import { LIMITS, TOO_DEEP, TOO_LONG, tooMany } from "./limits.js";
import type { ListLimit } from "./meter.js";
import type { Fail } from "./mistakes.js";
import { scanYaml } from "./scan-yaml.js";

// The schema is fixed, or a `%YAML 1.1` line would turn dates into timestamps and 12:30 into 750.
// The library's search for repeated keys is quadratic, so it is left to the caller.
const OPTIONS = { schema: "core", merge: true, uniqueKeys: false, logLevel: "silent" } as const;

/** The documents of a text, at least one, with their syntax errors on them. Text over a limit is not parsed. */
export function parseYaml(
  text: string,
  fail: Fail,
  { listLimit, ...options }: { stringKeys?: boolean; listLimit?: ListLimit } = {},
): Document.Parsed[] {
  if (text.length > QUICKLY_PARSED_CHARS) scanYaml(text, fail, listLimit);
  return [...new Composer({ ...OPTIONS, ...options }).compose(tokensOf(text, fail), true, text.length)];
}

/** A shorter text has too few values to pass their limit, and is parsed at once whatever it holds. */
const QUICKLY_PARSED_CHARS = 200_000;

function* tokensOf(text: string, fail: Fail): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
    // Beside the open collections, the stack holds the document and the scalar being read.
    if (parser.stack.length > LIMITS.nesting + 2) fail(parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

type Size = { values: number; characters: number; nesting: number };

const noAnchor = (name: string) => ({
  cause: `There is no anchor "${name}".`,
  hint: "Define it first, or put the text in quotes.",
});
const CONTAINS_ITSELF = { cause: "This alias contains itself.", hint: "Write the value out." };

/**
 * Puts in each alias's place the node that it names, so that the limits hold for what the document expands to.
 * The library's own guard counts aliases, which misses a long text or an empty list that is repeated.
 */
export function inlineAliases(document: Document, fail: Fail): void {
  const anchors = new Map<string, Node>();
  const sizes = new Map<Node, Size>();

  function inlined(node: unknown, into: Size): unknown {
    if (isPair(node)) {
      node.key = inlined(node.key, into);
      node.value = inlined(node.value, into);
    }
    if (!isNode(node)) return node;
    const offset = node.range?.[0] ?? 0;
    const target = isAlias(node) ? (anchors.get(node.source) ?? fail(offset, noAnchor(node.source))) : node;
    const size = isAlias(node) ? (sizes.get(target) ?? fail(offset, CONTAINS_ITSELF)) : sizeOf(node);
    into.values += size.values;
    into.characters += size.characters;
    into.nesting = Math.max(into.nesting, size.nesting);
    if (into.values > LIMITS.values) fail(offset, tooMany("values"));
    if (into.characters > LIMITS.fileBytes) fail(offset, TOO_LONG);
    if (into.nesting > LIMITS.nesting) fail(offset, TOO_DEEP);
    return target;
  }

  function sizeOf(node: Node): Size {
    const size = { values: 1, characters: isScalar(node) ? (node.source?.length ?? 0) : 0, nesting: 0 };
    if (node.anchor) anchors.set(node.anchor, node);
    if (isCollection(node)) {
      node.items = node.items.map((item) => inlined(item, size));
      size.nesting++;
    }
    if (node.anchor) sizes.set(node, size);
    return size;
  }
  inlined(document.contents, { values: 0, characters: 0, nesting: 0 });
}
