import type { Mistake } from "./mistakes.js";
import type { Path, Problem } from "./problems.js";

const MB = 2 ** 20;

/** The most that any reader takes. Each is far above real use, and docs/formats.md lists them all. */
export const LIMITS = {
  fileBytes: 32 * MB,
  /** These two, and the bytes, hold with every alias written out. */
  nesting: 100,
  values: 1_000_000,
  tools: 5_000,
  tasks: 10_000,
  hazards: 10_000,
  rows: 100_000,
  /** Of one plan or script. */
  calls: 10_000,
  steps: 100_000,
  /** Reviewers count too. */
  agents: 500,
  edges: 100_000,
  controls: 50_000,
  /** That the `$ref`s and branches of a tool's parameters apply to one value. */
  subschemas: 10_000,
  cells: 10_000,
  files: 10_000,
  importBytes: 256 * MB,
} as const;

export type Counted = Exclude<keyof typeof LIMITS, "nesting" | `${string}Bytes`>;

export const inFigures = (amount: number) => amount.toLocaleString("en-US");
export const inMegabytes = (bytes: number) => `${bytes / MB} MB`;

export const TOO_DEEP: Mistake = { cause: `This is nested over ${LIMITS.nesting} deep.`, hint: "Flatten it." };

export const TOO_LONG: Mistake = {
  cause: `With its aliases written out, this is over ${inMegabytes(LIMITS.fileBytes)}, which is the limit.`,
  hint: "Use fewer aliases of long texts.",
};

const LISTS: readonly Counted[] = ["tools", "tasks", "hazards", "agents", "edges", "controls"];

/** Which limit holds for a list of an environment or a design. In its path, `*` is an item of a list. */
export function limitOfList([first, ...rest]: readonly string[]): Counted | undefined {
  if (rest.length === 0) return LISTS.find((name) => name === first);
  if (first === "world" && rest.length === 1) return "rows";
  return first === "tasks" && rest.join() === "*,plan" ? "calls" : undefined;
}

export function tooMany(what: Counted): Mistake {
  const hint = what === "rows" ? "A few rows per table are enough." : "Leave some out, or split the input.";
  return { cause: `There are over ${inFigures(LIMITS[what])} ${what}, which is the limit.`, hint };
}

export function* mustBeWithinLimit(path: Path, what: Counted, amount: number): Generator<Problem> {
  if (amount > LIMITS[what]) yield { path, ...tooMany(what) };
}
