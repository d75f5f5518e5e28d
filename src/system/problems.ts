import { UserError } from "../support/errors.js";
import { suggest } from "../support/text.js";

export type Path = readonly (string | number)[];

/** One thing that is wrong with a document, where it is, and what to do about it. */
export type Problem = { path: Path; cause: string; hint: string };

export type Place = { file: string; line: number };
export type Locate = (path: Path) => Place;

/** Bad input in a file. The message is the first problem; `problems` has them all. */
export class InputError extends UserError {
  readonly problems: (Place & Omit<Problem, "path">)[];

  constructor(problems: InputError["problems"]) {
    const { file, line, cause, hint } = problems[0] ?? { file: "", line: 1, cause: "", hint: "" };
    super("bad-input", `${file}:${line}: ${cause}`, { hint });
    this.problems = problems;
  }
}

export function throwIfAny(problems: Iterable<Problem>, locate: Locate): void {
  const placed = [...problems].map(({ path, ...problem }) => ({ ...locate(path), ...problem }));
  if (placed.length > 0) throw new InputError(placed.sort((a, b) => a.line - b.line));
}

/** A problem if `name` is not among the choices. `what` completes "There is no …". */
export function* mustBeAmong(path: Path, what: string, name: string, choices: Iterable<string>): Generator<Problem> {
  const names = [...choices];
  if (!names.includes(name)) yield { path, cause: `There is no ${what} "${name}".`, hint: suggest(name, names) };
}

export function* mustBeDistinct(what: string, entries: Iterable<[Path, string | undefined]>): Generator<Problem> {
  const seen = new Set<string>();
  for (const [path, name] of entries) {
    if (name === undefined) continue;
    if (seen.has(name)) yield { path, cause: `The ${what} "${name}" is used twice.`, hint: "Rename or remove one." };
    seen.add(name);
  }
}
