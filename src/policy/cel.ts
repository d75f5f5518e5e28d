import { type ASTNode, Environment as Cel } from "@marcbachmann/cel-js";
import { compilePattern } from "../schema/matcher.js";
import { after } from "../schema/paths.js";
import { memoize, unique } from "../support/collections.js";
import type { Json, JsonObject, Scalar } from "../support/json.js";

export type Variables = { args: JsonObject; session: JsonObject; now?: Date; row?: Json };

/** An expression that has been parsed and checked. */
export type Expression = {
  /** True only if it evaluates to `true`, within the bound on its cost. */
  holds(variables: Variables): boolean;
  /** The same for expressions that differ only in spaces, quotes and brackets. */
  tree: string;
  /** What it reads, each as a path such as `row.status`. */
  reads: string[];
  /** Its texts and numbers. An attack tries these, and their neighbours. */
  constants: Scalar[];
};

const MAX_NODES = 500;
const MAX_LOOPS = 12;
/** Its nodes, times the longest list to the power of how deep its loops are nested. */
const MAX_COST = 2_000_000;
const LOOPS = new Set(["all", "exists", "exists_one", "map", "filter", "bind"]);
const ROOTS = new Set(["args", "session", "now", "row"]);

/** JSON has one kind of number, which CEL reads as a double. So `args.seats * 2` must work as `args.seats * 2.0` does. */
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
};

const language = memoize((_version: 1) => {
  const cel = new Cel({
    homogeneousAggregateLiterals: false,
    enableOptionalTypes: true,
    limits: { maxAstNodes: MAX_NODES },
  })
    .registerVariable("args", "map")
    .registerVariable("session", "map")
    .registerVariable("now", "google.protobuf.Timestamp")
    .registerVariable("row", "dyn")
    .registerOperator("double == int", (a, b) => a === Number(b))
    // The library's `matches` backtracks, so a hostile argument could hang it. This one runs in linear time.
    .registerFunction("string.matchre(string): bool", (text, pattern) => compilePattern(pattern).matcher(text).find());
  for (const [sign, apply] of Object.entries(ARITHMETIC))
    for (const types of [`double ${sign} int`, `int ${sign} double`])
      cel.registerOperator(`${types}: double`, (a, b) => apply(Number(a), Number(b)));
  return cel;
});

/** Throws, with a message for the user, if the text is no CEL condition. */
export const compileCondition = memoize((text: string): Expression => {
  const nodes = nodesIn(language(1).parse(text).ast);
  const calls = nodes.filter((node) => node.op === "rcall");
  if (calls.filter(({ args }) => LOOPS.has(args[0])).length > MAX_LOOPS)
    throw new Error(`It has over ${MAX_LOOPS} loops`);
  let linear = text;
  for (const {
    args: [name, target, [pattern]],
  } of calls) {
    if (name !== "matches") continue;
    if (pattern?.op !== "value") throw new Error("The pattern of matches() must be written out");
    compilePattern(String(pattern.args));
    const at = linear.lastIndexOf(name, pattern.start);
    if (at < target.start) throw new Error("This use of matches() cannot be read");
    linear = `${linear.slice(0, at)}matchre${linear.slice(at + name.length)}`;
  }
  const evaluate = language(1).parse(linear);
  const { valid, type, error } = evaluate.check();
  if (!valid) throw error;
  if (type !== "bool" && type !== "dyn") throw new Error(`It gives ${type}, and not true or false`);
  const depth = loopDepth(evaluate.ast);
  const splits = calls.some(({ args }) => args[0] === "split");
  const longestWritten = Math.max(1, ...nodes.map((node) => (node.op === "list" ? node.args.length : 0)));
  return {
    holds(variables) {
      const { now: _now, ...data } = variables;
      const longest = depth === 0 ? 1 : Math.max(longestWritten, longestIn(data as Json, splits));
      if (nodes.length * longest ** depth > MAX_COST) return false;
      try {
        return evaluate(variables) === true;
      } catch {
        return false;
      }
    },
    tree: treeOf(evaluate.ast),
    reads: unique(pathsRead(evaluate.ast, new Map())),
    constants: unique(
      nodes.flatMap(({ op, args }) =>
        op !== "value" || typeof args === "object" ? [] : typeof args === "bigint" ? Number(args) : args,
      ),
    ) as Scalar[],
  };
}, 5000);

/** The fields of `row` that a condition reads. The empty path is the whole row. */
export const rowFieldsOf = memoize(
  (holds: string): string[] => compileCondition(holds).reads.flatMap((path) => after("row", path) ?? []),
  5000,
);

function childrenOf({ op, args }: ASTNode): ASTNode[] {
  return op === "value" ? [] : ([args].flat(2).filter((one) => typeof one === "object") as ASTNode[]);
}

function nodesIn(node: ASTNode): ASTNode[] {
  return [node, ...childrenOf(node).flatMap(nodesIn)];
}

function loopDepth(node: ASTNode): number {
  if (node.op !== "rcall" || !LOOPS.has(node.args[0])) return Math.max(0, ...childrenOf(node).map(loopDepth));
  return Math.max(loopDepth(node.args[1]), 1 + Math.max(0, ...node.args[2].map(loopDepth)));
}

function longestIn(value: Json | undefined, countsLetters: boolean): number {
  if (typeof value === "string") return countsLetters ? value.length : 0;
  const inner = typeof value === "object" ? Object.values(value ?? {}) : [];
  return inner.reduce<number>((most, one) => Math.max(most, longestIn(one, countsLetters)), inner.length);
}

/** `aliases` are the variables of the loops around the node, each with the path that it runs over, if it has one. */
function pathsRead(node: ASTNode, aliases: ReadonlyMap<string, string | undefined>): string[] {
  const pathTo = (one: ASTNode): string | undefined => {
    if (one.op === "id")
      return aliases.has(one.args) ? aliases.get(one.args) : ROOTS.has(one.args) ? one.args : undefined;
    if (one.op !== "." && one.op !== ".?" && one.op !== "[]" && one.op !== "[?]") return undefined;
    const [outer, key] = [pathTo(one.args[0]), one.args[1]];
    if (typeof key !== "string" && key.op !== "value") return undefined;
    const name = typeof key === "string" ? key : key.args;
    return outer !== undefined && typeof name === "string" ? `${outer}.${name}` : outer;
  };
  const path = pathTo(node);
  if (path !== undefined) return [path];
  if (node.op !== "rcall" || !LOOPS.has(node.args[0]))
    return childrenOf(node).flatMap((child) => pathsRead(child, aliases));
  const [, list, [variable, ...body]] = node.args;
  const inner = new Map(aliases).set(String(variable?.args), pathTo(list));
  return [...pathsRead(list, aliases), ...body.flatMap((child) => pathsRead(child, inner))];
}

function treeOf(node: ASTNode): string {
  if (node.op === "value") return `${typeof node.args} ${JSON.stringify(String(node.args))}`;
  return `${node.op}(${[node.args]
    .flat(2)
    .map((part) => (typeof part === "object" ? treeOf(part as ASTNode) : part))
    .join(", ")})`;
}
