import { groupBy } from "../../support/collections.js";
import { count, listOf } from "../../support/text.js";
import type { Imported } from "./assemble.js";
import type { Unread } from "./detect.js";
import type { Found } from "./found.js";

const MAX_SHOWN = 12;

export type Summary = ReturnType<typeof summaryOf>;

/** `agents` and `tools` are those that the files name; the rest are under `added`. */
export function summaryOf(out: string, found: readonly Found[], unread: Unread[], imported: Imported) {
  const { environment, design, added, servers, inheritsAllTools, guesses, notes } = imported;
  const stated = (all: { name: string }[], others: string[]) =>
    all.map(({ name }) => name).filter((name) => !others.includes(name));
  return {
    out,
    sources: found.map(({ file, format }) => ({ file, format })),
    agents: stated(design.agents, added.agents),
    tools: stated(environment.tools, added.tools),
    servers,
    inheritsAllTools,
    added,
    tasks: environment.tasks.map(({ id }) => id),
    guesses: [...guesses].flatMap(([tool, all]) => all.map((guess) => ({ tool, guess }))),
    notes,
    unread,
  };
}

export function summaryLines({ out, sources, agents, tools, tasks, guesses, notes, unread }: Summary): string[] {
  const some = (items: string[]) =>
    items.length > MAX_SHOWN ? [...items.slice(0, MAX_SHOWN), `${items.length - MAX_SHOWN} more`] : items;
  const section = (title: string, lines: string[]) =>
    lines.length > 0 ? ["", title, ...lines.map((line) => `  ${line}`)] : [];
  const byGuess = [...groupBy(guesses, ({ guess }) => guess)];
  const counts = [count(agents.length, "agent"), count(tools.length, "tool"), count(tasks.length, "task")];
  return [
    `Imported ${listOf(counts)} into ${out}.`,
    ...section("Read", some(sources.map(({ file, format }) => `${file} (${format})`))),
    ...section("Not read", some(unread.map(({ file, why }) => `${file}: ${why}.`))),
    ...section("Guessed", [
      ...notes,
      ...byGuess.map(([guess, all]) => `${listOf(some(all.map(({ tool }) => tool)))}: ${guess}`),
      "Every result counts as untrusted. Leaks are checked only for what you label private, and for programs and readers of files or secrets.",
    ]),
    "",
    `Review both files, then run: mama check ${out}`,
  ];
}
