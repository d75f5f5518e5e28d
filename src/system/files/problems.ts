import { take } from "../../support/collections.js";
import { UserError } from "../../support/errors.js";
import { suggest } from "../../support/text.js";

export type Path = readonly (string | number)[];

/** One thing that is wrong with a document, where it is, and what to do about it. */
export type Problem = { path: Path; cause: string; hint: string };

export type FilePosition = { file: string; line: number };
export type Locate = (path: Path) => FilePosition;

/** Bad input in a file. The message is the first problem; `problems` has the others too. */
export class InputError extends UserError {
  readonly problems: (FilePosition & Omit<Problem, "path">)[];

  constructor(problems: InputError["problems"]) {
    const { file, line, cause, hint } = problems[0] ?? { file: "", line: 1, cause: "", hint: "" };
    super("bad-input", `${file}:${line}: ${cause}`, { hint });
    this.problems = problems;
  }
}

/** Nobody reads more, and each costs a search for its line and for what was meant. */
export const MOST_PROBLEMS = 100;

export function throwIfAny(problems: Iterable<Problem>, locate: Locate): void {
  const placed = [...take(problems, MOST_PROBLEMS)].map(({ path, ...problem }) => ({ ...locate(path), ...problem }));
  if (placed.length > 0) throw new InputError(placed.sort((a, b) => a.line - b.line));
}

/** A problem if `name` is not among the choices. `what` completes "There is no …". */
export function* mustBeAmong(path: Path, what: string, name: string, choices: Iterable<string>): Generator<Problem> {
  const names = [...choices];
  if (!names.includes(name)) yield { path, cause: `There is no ${what} "${name}".`, hint: hintFor(name, names) };
}

/** As `suggest`, but for a name that looks exactly like one of the choices. */
export function hintFor(name: string, choices: readonly string[]): string {
  const seen = (text: string) =>
    text
      .normalize("NFC")
      .replace(/\p{Cf}/gu, "")
      .replace(/\s/g, " ")
      .trim();
  const twin = choices.find((choice) => seen(choice) === seen(name));
  if (twin === undefined) return suggest(name, choices);
  return `It differs from "${twin}" only in spaces, hidden characters or how an accent is encoded. Copy that name.`;
}

export function* mustBeDistinct(what: string, entries: Iterable<[Path, string | undefined]>): Generator<Problem> {
  const seen = new Set<string>();
  for (const [path, name] of entries) {
    if (name === undefined) continue;
    if (seen.has(name)) yield { path, cause: `The ${what} "${name}" is used twice.`, hint: "Rename or remove one." };
    seen.add(name);
  }
}

/** Problems that do not stop a file from loading, each as one line. */
export function asWarnings(problems: Iterable<Problem>, locate: Locate): string[] {
  return [...take(problems, MOST_PROBLEMS)].map(({ path, cause, hint }) => {
    const { file, line } = locate(path);
    return `${file}:${line}: ${cause} ${hint}`;
  });
}
