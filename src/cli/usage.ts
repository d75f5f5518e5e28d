import { type Command, type CommanderError, InvalidArgumentError } from "commander";
import { UserError } from "../support/errors.js";
import { nearest, suggest } from "../support/text.js";

/** Words a mistake on the command line like every other error: the cause, and then the next step. */

/** Has each flag of a command refuse an empty value, and say what it takes in place of a bad one. */
export function explainingValues(command: Command): void {
  for (const option of command.options.filter(({ required }) => required)) {
    const { long, parseArg, argChoices } = option;
    option.argParser((text: string, earlier: unknown) => {
      if (text.trim() === "")
        throw new UserError("bad-flags", `${long} is empty.`, { hint: "Give it a value, or leave it out." });
      try {
        return parseArg ? parseArg(text, earlier) : text;
      } catch (error) {
        if (!(error instanceof InvalidArgumentError)) throw error;
        const hint = argChoices ? choiceHint(text, argChoices) : error.message;
        throw new UserError("bad-flags", `${long} cannot be "${text}".`, { hint });
      }
    });
  }
}

/** `command` is the one that was being read: `mama` itself, until one of its commands is named. */
export function usageError({ code, message }: CommanderError, command: Command): UserError {
  const name = command.parent ? `mama ${command.name()}` : "mama";
  const help = `Run \`${name} --help\` for its flags and examples.`;
  const [first = "", second = ""] = [...message.matchAll(/'(.*?)'/gs)].map(([, word = ""]) => word);
  const [flag = "", other = ""] = [first, second].map((words) => words.split(/[ =]/)[0]);
  const option = command.options.find(({ long }) => long === flag);
  const takes = option?.argChoices
    ? choiceHint("", option.argChoices)
    : `Add ${option?.flags}: ${option?.description}.`;
  const error = (cause: string, hint: string) => new UserError("bad-flags", cause, { hint });

  switch (code) {
    case "commander.unknownCommand":
      return unknownCommand(first, command);
    case "commander.unknownOption":
      return error(`${name} has no flag ${flag}.`, flagHint(flag, command) ?? help);
    case "commander.missingArgument": {
      const missing = command.registeredArguments.find((argument) => argument.name() === first);
      return error(`${name} needs <${first}>.`, `Give ${missing?.description}.`);
    }
    case "commander.excessArguments": {
      const extra = command.args[command.registeredArguments.length];
      return error(`${name} has no use for "${extra}".`, `Put quotes around a path with spaces. ${help}`);
    }
    case "commander.optionMissingArgument":
      return error(`${flag} needs a value.`, takes);
    case "commander.missingMandatoryOptionValue":
      return error(`${name} needs ${flag}.`, takes);
    case "commander.conflictingOption":
      return error(`${flag} cannot be used with ${other}.`, "Leave one of them out.");
    default:
      return error(message.replace(/^error: /, ""), help);
  }
}

export function unknownCommand(name: string, program: Command): UserError {
  const names = program.commands.map((command) => command.name());
  const hint = name === "version" ? "Did you mean --version?" : suggest(name, names);
  return new UserError("unknown-command", `There is no command "${name}".`, { hint });
}

/** A flag has few choices, so all are shown even beside a guess. */
function choiceHint(text: string, choices: readonly string[]): string {
  const meant = nearest(text, choices);
  return `${meant ? `Did you mean "${meant}"? ` : ""}Choose one of: ${choices.join(", ")}.`;
}

function flagHint(flag: string, command: Command): string | undefined {
  const flagsOf = ({ options }: Command) => options.flatMap(({ long }) => long ?? []);
  if (!command.parent && command.commands.some((one) => flagsOf(one).includes(flag)))
    return `Name the command first, as in: mama COMMAND ${flag}`;
  const bare = (text: string) => text.replace(/^-+/, "");
  const meant = nearest(bare(flag), [...flagsOf(command), "--help"].map(bare));
  return meant && `Did you mean --${meant}?`;
}
