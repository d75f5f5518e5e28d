import { unique } from "../../support/collections.js";
import { programOf } from "./programs.js";
import { commandsIn, prefixOf, startsWith } from "./shell.js";

/** With their operands held to the project, these only look around in it. */
const LOOKING = ["cd", "pwd", "ls", "echo", "cat", "head", "tail", "wc", "grep"];
/** The word after one of these picks a task, which may as well be `deploy` as `test`. */
const TAKES_TASK = /^(run|make|just|rake|mvn|gradle|\.\/gradlew)$/;
const LOOKING_AT_GIT = ["git status", "git diff", "git log", "git show"];

/**
 * Entries of `commands` that admit these lines and their like. A known program may get other operands. Of any other,
 * and of one that deletes, every word is kept, since nothing says which of them makes it harmless.
 */
export function prefixesFor(lines: readonly string[]): string[] {
  const commands = lines.flatMap((line) => commandsIn(line) ?? []);
  const own = commands.flatMap((words) => {
    const plain = words
      .slice(
        0,
        [...words, { expands: true }].findIndex(({ expands }) => expands),
      )
      .map(({ text }) => text);
    const { name } = programOf(plain) ?? {};
    const length =
      !name || /^rm/.test(name[0] ?? "") ? plain.length : name.length + Number(TAKES_TASK.test(name.at(-1) ?? ""));
    const entry = plain.slice(0, length).map(quoted).join(" ");
    return prefixOf(entry) ? [entry] : [];
  });
  const all = unique([
    ...own,
    ...(commands.length > 0 ? LOOKING : []),
    ...(own.some((entry) => entry.startsWith("git ")) ? LOOKING_AT_GIT : []),
  ]);
  const wordsOf = (entry: string) => (prefixOf(entry) ?? []).map((text) => ({ text, expands: false }));
  return all.filter((entry) => !all.some((other) => other !== entry && startsWith(wordsOf(entry), other)));
}

function quoted(word: string): string {
  return /^[\w./:=@,+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
