import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";

/** Flags that several commands share. This file loads nothing heavy, so that `--help` answers at once. */

// A parser's error is the next step. `explainingValues` adds the flag and the value.

export function number(text: string): number {
  if (!Number.isFinite(Number(text))) throw new InvalidArgumentError("Give a number.");
  return Number(text);
}

export function atLeastOne(text: string): number {
  if (!Number.isInteger(Number(text)) || Number(text) < 1)
    throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}

export function designFile(text: string): string {
  const inside = join(text, "design.yaml");
  if (existsSync(inside)) throw new InvalidArgumentError(`That is a folder. Did you mean "${inside}"?`);
  return text;
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function names(text: string, earlier: string[] = []): string[] {
  const given = text.split(",").flatMap((name) => name.trim() || []);
  if (given.length === 0) throw new InvalidArgumentError("Give one or more, with commas between them.");
  return [...earlier, ...given];
}

export function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices);
}

export const SYSTEM = "a folder with environment.yaml and design.yaml, or a built-in system (see mama list)";
export const RUN = "a folder that harden, fuzz or audit wrote";
export const MAKE_A_RUN = "mama harden support-desk --out my-run";
export const ALERT = "which built-in players notice a call that the task does not need (default: none)";
export const BASELINES = ["as-given", "least-privilege", "guardian", "delimiters", "quality-search"];

/** A flag that means the same in several commands is worded once. */
const SHARED = {
  attacks: ["<n>", "attacks that a model adversary proposes per design (default: 25)", number],
  "base-url": ["<url>", "the server of a compatible or ollama model"],
  config: ["<file>", "settings from a file, the bundled quick or paper, or the JSON itself; flags outrank them"],
  design: ["<file>", "use this design instead of the system's own", designFile],
  "dry-run": ["", "check the input, estimate calls, tokens and money, and play nothing"],
  epsilon: ["<n>", "agents and reviewers that an attack may take over (default: 1)", atLeastOne],
  failed: ["<pattern>", "a logged call failed if its result starts with a match; may be repeated", repeated],
  finding: ["<ids>", "with --replay: only these findings, with commas", names],
  json: ["", "print one JSON document; progress goes to stderr"],
  "max-unscored": ["<share>", "with more than this share unscored, there is no result (default: 0.5)", number],
  memory: ["<dir>", "what lasts between runs (default: archives/memory/ and the system's name)"],
  "no-memory": ["", "start from nothing, and remember nothing"],
  parallel: ["<n>", "cells played at once on this machine (default: 1)", atLeastOne],
  plain: ["", "print plain lines, also on a terminal"],
  repairs: ["<n>", "times that a model's invalid proposal goes back to it (default: 3)", number],
  repeats: ["<n>", "plays of the same thing, with agents that vary (default: 3)", number],
  replay: ["<dir>", "test the design, as it is now, against the findings of this run of fuzz or audit"],
  seed: ["<n>", "fixes every choice that is not a model's (default: 0)", number],
  session: ["<name=path>", "where a log's record holds this part of the session (default: its session key)", repeated],
  trials: ["<n>", "hypotheses to try (default: 200)", number],
  wave: ["<n>", "attacks, trials or cases at once, with players that are not built in (default: 13)", number],
  where: ["<path=value>", "take only the logged conversations with this value; may be repeated", repeated],
} satisfies Record<string, Wording>;
type Wording = [value: string, description: string, parse?: (text: string) => unknown];

export function shared(name: keyof typeof SHARED): Option {
  const [value, description, parse]: Wording = SHARED[name];
  const option = new Option(`--${name} ${value}`.trim(), description);
  return parse ? option.argParser(parse) : option;
}

export function hostileOption(): Option {
  return choice("--hostile <who>", "exposed: only an agent that an outsider's text can reach (default: any)", [
    "any",
    "exposed",
  ]);
}

export function withShared(command: Command, ...flags: (keyof typeof SHARED)[]): Command {
  for (const name of flags) command.addOption(shared(name));
  return command;
}

export function onSystem(command: Command, argument = "<system>"): Command {
  return withShared(command.argument(argument, SYSTEM), "design", "json");
}

export function archiveOption(leaves: string): Option {
  return new Option("--out <dir>", `where the archive and ${leaves} go (default: a new folder in archives/)`);
}

/** For the commands that record a run. */
export function recorded(command: Command, leaves: string): Command {
  return withShared(command.addOption(archiveOption(leaves)), "config", "plain");
}

const ROLES = {
  agent: "the agents and reviewers",
  adversary: "the adversary",
  designer: "the designer",
  judge: "the judges",
};

export const MODELS_GROUP = "Models (by default none: built-in players):";

export function withModels(
  command: Command,
  roles: (keyof typeof ROLES)[],
  names: Partial<typeof ROLES> = {},
): Command {
  command.optionsGroup(MODELS_GROUP);
  command.option("--model <provider:name>", "plays every role; providers are openai, anthropic, ollama, compatible");
  for (const role of roles) {
    const fallback = role === "judge" ? " (default: the agents' model)" : "";
    command.option(`--${role}-model <provider:name>`, `plays ${names[role] ?? ROLES[role]}; or builtin${fallback}`);
  }
  return withShared(command, "base-url")
    .addOption(choice("--tool-calls <way>", "how agents call tools (default: auto)", ["auto", "native", "constrained"]))
    .option("--max-output-tokens <n>", "room for one reply (default: 8192)", number)
    .addOption(concurrencyOption("8"))
    .optionsGroup("Options:");
}

export function concurrencyOption(fallback: string): Option {
  const description = `requests that one run has in flight to one provider (default: ${fallback})`;
  return new Option("--concurrency <n>", description).argParser(atLeastOne);
}

export function withCaps(command: Command): Command {
  return command
    .optionsGroup("Caps, over all parts of a run, calls in flight included:")
    .option("--max-calls <n>", "requests to models, retries included", number)
    .option("--max-tokens <n>", "input and output tokens", number)
    .option("--max-cost <dollars>", "needs a known price for every model", number)
    .optionsGroup("Options:");
}

/** Ends a command's help. `notes` are lines of at most 80 characters. */
export function examples(command: Command, lines: readonly string[], notes: readonly string[] = []): Command {
  const text = ["", "Examples:", ...lines.map((line) => `  ${line}`), ...(notes.length > 0 ? ["", ...notes] : [])];
  return command.addHelpText("after", text.join("\n"));
}
