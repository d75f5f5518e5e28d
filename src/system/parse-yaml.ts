import { Composer, CST, type Document, isAlias, isCollection, isNode, isPair, isScalar, Lexer, Parser } from "yaml";
import { inMegabytes, LIMITS, TOO_DEEP, tooMany } from "./limits.js";
import type { Fail } from "./slips.js";

// The schema is fixed, or a `%YAML 1.1` line would turn dates into timestamps and 12:30 into 750.
// The library's search for repeated keys is quadratic, so it is left to the caller.
const OPTIONS = { schema: "core", merge: true, uniqueKeys: false, logLevel: "silent" } as const;

/** The documents of a text, at least one, with their syntax errors on them. It stops as soon as a limit is passed. */
export function parseYaml(text: string, fail: Fail, options: { stringKeys?: boolean } = {}): Document.Parsed[] {
  return [...new Composer({ ...OPTIONS, ...options }).compose(tokensOf(text, fail), true, text.length)];
}

/** Punctuation, spaces and line ends take memory too. Well-formed YAML has fewer than this for each value. */
const LEXEMES_PER_VALUE = 6;
const VALUE_LEXEMES = /scalar$|^(alias|flow-(map|seq)-start|anchor|tag|doc-start)$/;

function* tokensOf(text: string, fail: Fail): Generator<CST.Token> {
  const parser = new Parser();
  let [lexemes, values, commas] = [0, 0, 0];
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
    if (VALUE_LEXEMES.test(CST.tokenType(lexeme) ?? "")) values++;
    else if (lexeme === ",") commas++;
    if (Math.max(values, commas, ++lexemes / LEXEMES_PER_VALUE) > LIMITS.values) fail(parser.offset, tooMany("values"));
    // Beside the open collections, the stack holds the document and the scalar being read.
    if (parser.stack.length > LIMITS.nesting + 2) fail(parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

const TOO_LONG = {
  cause: `With its aliases written out, this is over ${inMegabytes(LIMITS.fileBytes)}, which is the limit.`,
  hint: "Use fewer aliases of long texts.",
};

/**
 * Puts in each alias's place the node that it names, so that the limits hold for what the document expands to.
 * The library's own guard counts aliases, which misses a long text or an empty list that is repeated.
 */
export function inlineAliases(document: Document, fail: Fail): void {
  const anchors = new Map<string, unknown>();
  const open = new Set<unknown>();
  let [values, characters] = [0, 0];

  /** `aliasAt` is the offset of the alias that is being written out, if one is. */
  function inlined(node: unknown, depth: number, aliasAt?: number): unknown {
    if (isPair(node)) {
      node.key = inlined(node.key, depth, aliasAt);
      node.value = inlined(node.value, depth, aliasAt);
    }
    if (!isNode(node)) return node;
    const offset = aliasAt ?? node.range?.[0] ?? 0;
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      const hint = "Define it first, or put the text in quotes.";
      if (!target) fail(offset, { cause: `There is no anchor "${node.source}".`, hint });
      if (open.has(target)) fail(offset, { cause: "This alias contains itself.", hint: "Write the value out." });
      return inlined(target, depth, offset);
    }
    if (node.anchor && aliasAt === undefined) anchors.set(node.anchor, node);
    if (isScalar(node)) characters += node.source?.length ?? 0;
    if (++values > LIMITS.values) fail(offset, tooMany("values"));
    if (characters > LIMITS.fileBytes) fail(offset, TOO_LONG);
    if (isCollection(node)) {
      if (depth >= LIMITS.nesting) fail(offset, TOO_DEEP);
      open.add(node);
      node.items = node.items.map((item) => inlined(item, depth + 1, aliasAt));
      open.delete(node);
    }
    return node;
  }
  inlined(document.contents, 0);
}
