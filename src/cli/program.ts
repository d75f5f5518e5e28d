import { Command, CommanderError } from "commander";
import { VERSION } from "../support/version.js";
import { errorLines, exitCodeOf } from "./errors.js";
import { declareBacktest, declareExport, declareGateway, declareHook, declareImport } from "./flags/connect.js";
import { declareAudit, declareFuzz } from "./flags/findings.js";
import { declareBatch, declareHarden, declareWorker } from "./flags/game.js";
import { declareCheck, declareEval, declarePlay } from "./flags/inspect.js";
import { declareReplay, declareReport, declareResume, declareReview, declareWatch } from "./flags/runs.js";
import { declareInit, declareList, declareSetup } from "./flags/start.js";
import { EXIT, type Io, print } from "./io.js";
import { examples } from "./options.js";
import { explainingValues, unknownCommand, usageError } from "./usage.js";

/** A command's own file, loaded only when it runs. It types its own flags, and resolves to the exit code. */
type Loader = () => Promise<{ run(operands: string[], flags: object, io: Io): Promise<number> }>;

/** By the heading that `--help` lists them under. */
const COMMANDS: Record<string, Record<string, [declare: (command: Command) => void, load: Loader]>> = {
  "Get a system:": {
    init: [declareInit, () => import("./commands/init.js")],
    import: [declareImport, () => import("./commands/import.js")],
    list: [declareList, () => import("./commands/list.js")],
    setup: [declareSetup, () => import("./commands/setup.js")],
  },
  "Test it and harden it:": {
    check: [declareCheck, () => import("./commands/check.js")],
    play: [declarePlay, () => import("./commands/play.js")],
    fuzz: [declareFuzz, () => import("./commands/fuzz.js")],
    audit: [declareAudit, () => import("./commands/audit.js")],
    harden: [declareHarden, () => import("./commands/harden.js")],
    eval: [declareEval, () => import("./commands/eval.js")],
  },
  "Work with runs:": {
    watch: [declareWatch, () => import("./commands/watch.js")],
    report: [declareReport, () => import("./commands/report.js")],
    review: [declareReview, () => import("./commands/review.js")],
    resume: [declareResume, () => import("./commands/resume.js")],
    replay: [declareReplay, () => import("./commands/replay.js")],
    batch: [declareBatch, () => import("./commands/batch.js")],
    worker: [declareWorker, () => import("./commands/worker.js")],
  },
  "Put a design to use:": {
    backtest: [declareBacktest, () => import("./commands/backtest.js")],
    gateway: [declareGateway, () => import("./commands/gateway.js")],
    hook: [declareHook, () => import("./commands/hook.js")],
    export: [declareExport, () => import("./commands/export.js")],
  },
};

/** Runs one command line, and resolves to its exit code. */
export async function runCli(argv: readonly string[], io: Io): Promise<number> {
  let exitCode: number = EXIT.done;
  const program = createProgram(io, async (load, command) => {
    exitCode = await (await load()).run(command.args, command.opts(), io);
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

export function createProgram(io: Io, act: (load: Loader, command: Command) => Promise<void>): Command {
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
    for (const [name, [declare, load]] of Object.entries(commands)) {
      const command = program.command(name).helpGroup(heading);
      declare(command.action(() => act(load, command)));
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
