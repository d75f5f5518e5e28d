import { Command, CommanderError } from "commander";
import type { CommandEntry } from "../cli-kit/command.js";
import { errorLines, exitCodeOf } from "../cli-kit/errors.js";
import { EXIT, type Io, print } from "../cli-kit/io.js";
import { examples } from "../cli-kit/options.js";
import { JOBS } from "../jobs/all.js";
import type { JobEntry } from "../jobs/entry.js";
import { VERSION } from "../support/version.js";
import { declareBatch, declareWorker } from "./flags/batch.js";
import { declareExport, declareGateway, declareHook, declareImport } from "./flags/connect.js";
import { declareReplay, declareReport, declareResume, declareWatch } from "./flags/runs.js";
import { declareInit, declareList, declareSetup } from "./flags/start.js";
import { explainingValues, unknownCommand, usageError } from "./usage.js";

const jobsIn = (group: JobEntry["group"]) => JOBS.filter((job) => job.group === group);

/** By the heading that `--help` lists them under. */
const COMMANDS: Record<string, CommandEntry[]> = {
  "Get a system:": [
    { name: "init", declare: declareInit, command: () => import("./commands/init.js") },
    { name: "import", declare: declareImport, command: () => import("./commands/import.js") },
    { name: "list", declare: declareList, command: () => import("./commands/list.js") },
    { name: "setup", declare: declareSetup, command: () => import("./commands/setup.js") },
  ],
  "Test it and harden it:": jobsIn("test"),
  "Work with runs:": [
    { name: "watch", declare: declareWatch, command: () => import("./commands/watch.js") },
    { name: "report", declare: declareReport, command: () => import("./commands/report.js") },
    ...jobsIn("runs"),
    { name: "resume", declare: declareResume, command: () => import("./commands/resume.js") },
    { name: "replay", declare: declareReplay, command: () => import("./commands/replay.js") },
    { name: "batch", declare: declareBatch, command: () => import("./commands/batch.js") },
    { name: "worker", declare: declareWorker, command: () => import("./commands/worker.js") },
  ],
  "Put a design to use:": [
    ...jobsIn("use"),
    { name: "gateway", declare: declareGateway, command: () => import("./commands/gateway.js") },
    { name: "hook", declare: declareHook, command: () => import("./commands/hook.js") },
    { name: "export", declare: declareExport, command: () => import("./commands/export.js") },
  ],
};

/** Runs one command line, and resolves to its exit code. */
export async function runCli(argv: readonly string[], io: Io): Promise<number> {
  let exitCode: number = EXIT.done;
  const program = createProgram(io, async (entry, command) => {
    exitCode = await (await entry.command()).run(command.args, command.opts(), io);
  });
  let current = program;
  program.hook("preSubcommand", (_program, command) => {
    current = command;
  });

  try {
    const [first, topic] = argv;
    if (first === "help" && topic && !program.commands.some((command) => command.name() === topic))
      throw unknownCommand(topic, program);
    await program.parseAsync(argv, { from: "user" });
    return exitCode;
  } catch (thrown) {
    const isCommanders = thrown instanceof CommanderError;
    if (isCommanders && thrown.exitCode === 0) return EXIT.done;
    // With no command, the help is the answer.
    if (isCommanders && thrown.code === "commander.help") return EXIT.badInput;
    const error = isCommanders ? usageError(thrown, current) : thrown;
    print(io.stderr, errorLines(error));
    return exitCodeOf(error);
  }
}

export function createProgram(io: Io, act: (entry: CommandEntry, command: Command) => Promise<void>): Command {
  const program = new Command("mama")
    .description("Hardens multi-agent LLM systems against agents that turn hostile.")
    .version(VERSION, "-V, --version", "print the version")
    .helpOption("-h, --help", "print this help")
    .exitOverride()
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace("[options]", "").trim()}`,
    })
    .configureOutput({
      writeOut: (text) => print(io.stdout, text.trimEnd().split("\n")),
      writeErr: (text) => print(io.stderr, text.trimEnd().split("\n")),
      outputError: () => {},
    });
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    for (const entry of commands) {
      const command = program.command(entry.name).helpGroup(heading);
      entry.declare(command.action(() => act(entry, command)));
      explainingValues(command);
    }
  }
  program.commandsGroup("Learn more:").helpCommand("help [command]", "print a command's flags and examples");
  return examples(
    program,
    ["mama harden support-desk", "mama init my-system", "mama check my-system"],
    ["Exit codes: 0 done, 1 findings, 2 bad input, 3 could not finish."],
  );
}
