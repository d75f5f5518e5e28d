import { type Command, InvalidArgumentError, Option } from "commander";

/** Flags that several commands share. This file loads nothing heavy, so that `--help` answers at once. */

export function number(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

export function atLeastOne(text: string): number {
  if (!Number.isInteger(number(text)) || Number(text) < 1)
    throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(text);
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function names(text: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...text
      .split(",")
      .map((name) => name.trim())
      .filter(Boolean),
  ];
}

export function onSystem(command: Command, argument = "<system>"): Command {
  return command
    .argument(argument, "a folder with environment.yaml and design.yaml, or a built-in system")
    .option("--design <file>", "use this design instead of the system's own")
    .option("--json", "print one JSON document; progress goes to stderr");
}

/** For the commands that record a run. */
export function recorded(command: Command, leaves: string): Command {
  return command
    .option("--out <dir>", `where the archive and ${leaves} go (default: a new folder in archives/)`)
    .option("--config <file>", "settings from a file, or the bundled quick or paper; flags outrank them")
    .option("--plain", "print plain lines, also on a terminal");
}

const ROLES = {
  agent: "the agents and reviewers",
  adversary: "the adversary",
  designer: "the designer",
  judge: "the judges (default: the agents')",
};

export function withModels(
  command: Command,
  roles: (keyof typeof ROLES)[],
  names: Partial<typeof ROLES> = {},
): Command {
  command.optionsGroup("Models (by default none: built-in players):");
  command.option("--model <provider:name>", "every role; providers are openai, anthropic, ollama, compatible");
  for (const role of roles)
    command.option(`--${role}-model <provider:name>`, `${names[role] ?? ROLES[role]}, or builtin`);
  return command
    .option("--base-url <url>", "the server of a compatible or ollama model")
    .addOption(
      new Option("--tool-calls <way>", "how agents call tools (default: auto)").choices([
        "auto",
        "native",
        "constrained",
      ]),
    )
    .option("--max-output-tokens <n>", "room for one reply (default: 8192)", number)
    .option("--concurrency <n>", "requests in flight to one provider (default: 8)", number)
    .optionsGroup("Options:");
}

export function withCaps(command: Command): Command {
  return command
    .optionsGroup("Caps, over all parts of a run, calls in flight included:")
    .option("--max-calls <n>", "requests to models, retries included", number)
    .option("--max-tokens <n>", "input and output tokens", number)
    .option("--max-cost <dollars>", "needs a known price for every model", number)
    .optionsGroup("Options:");
}

export function examples(command: Command, lines: readonly string[]): Command {
  return command.addHelpText("after", `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`);
}
