import { Command, CommanderError, Option } from "commander";
import { VERSION } from "../support/version.js";
import { errorLines, exitCodeOf } from "./errors.js";
import { declareExport, declareGateway, declareImport } from "./flags/connect.js";
import { declareAudit, declareFuzz } from "./flags/findings.js";
import { declareBatch, declareHarden, declareResume, declareWorker } from "./flags/game.js";
import { declareCheck, declareEval, declarePlay } from "./flags/inspect.js";
import { EXIT, type Io, print } from "./io.js";
import { examples } from "./options.js";

/** A command's own file, loaded only when it runs. It types its own flags, and resolves to the exit code. */
type Loader = () => Promise<{ run(operands: string[], flags: object, io: Io): Promise<number> }>;

/** Runs one command line, and resolves to its exit code. */
export async function runCli(argv: readonly string[], io: Io): Promise<number> {
  let exitCode: number = EXIT.done;
  const program = new Command("mama")
    .description("Hardens multi-agent LLM systems against agents that turn hostile.")
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError("Add --help to see the options.")
    .configureOutput({
      writeOut: (text) => print(io.stdout, text.trimEnd().split("\n")),
      writeErr: (text) => print(io.stderr, text.trimEnd().split("\n")),
    });
  const add = (name: string, description: string, load: Loader) =>
    program
      .command(name)
      .description(description)
      .action(async function (this: Command) {
        exitCode = await (await load()).run(this.args, this.opts(), io);
      });

  declareHarden(
    add(
      "harden",
      "attack and patch a design until it is safe and still does its tasks",
      () => import("./commands/harden.js"),
    ),
  );
  declareCheck(
    add(
      "check",
      "prove which hazards are impossible, and show an attack on the others",
      () => import("./commands/check.js"),
    ),
  );
  declarePlay(add("play", "play one episode, clean or with given calls", () => import("./commands/play.js")));
  declareEval(
    add(
      "eval",
      "compare designs with the paper's baselines, under threats that they were not hardened against",
      () => import("./commands/eval.js"),
    ),
  );
  declareFuzz(
    add("fuzz", "find what honest agents do when their tools mislead them", () => import("./commands/fuzz.js")),
  );
  declareAudit(
    add("audit", "measure what a test suite does not test, and fill the gap", () => import("./commands/audit.js")),
  );
  declareResume(
    add("resume", "go on with a run that was stopped, killed or capped", () => import("./commands/resume.js")),
  );
  declareBatch(add("batch", "play a grid of runs, and compare them", () => import("./commands/batch.js")));
  declareWorker(add("worker", "play the cells of batches from a queue", () => import("./commands/worker.js")));
  add(
    "replay",
    "play a finished run again from its recorded replies, with no network",
    () => import("./commands/replay.js"),
  )
    .argument("<dir>", "the run's folder")
    .option("--json", "print one JSON document");
  add("watch", "look through a run, live or finished, in the terminal", () => import("./commands/watch.js"))
    .argument("<dir>", "the run's folder")
    .option("--plain", "print plain lines, also on a terminal")
    .option("--json", "wait for the result, and print it as one JSON document");
  add("report", "write a run's report: one HTML file, or a pull-request summary", () => import("./commands/report.js"))
    .argument("<dir>", "the run's folder; the run need not be finished")
    .addOption(
      new Option("--format <format>", "markdown is also printed (default: html)").choices(["html", "markdown"]),
    )
    .option("--out <file>", "where it goes (default: report.html or report.md in the run's folder)")
    .option("--json", "print one JSON document, with the file's path");
  declareGateway(
    add("gateway", "enforce a design between agents and their MCP servers", () => import("./commands/gateway.js")),
  );
  add("init", "write a small, commented system to start from", () => import("./commands/init.js"))
    .argument("<dir>", "the folder; nothing in it is overwritten")
    .option("--json", "print one JSON document");
  declareExport(
    add("export", "write a design as a graph, or as a framework's agents", () => import("./commands/export.js")),
  );
  declareImport(
    add("import", "make a system from your agents, tool lists and logs", () => import("./commands/import.js")),
  );
  add("list", "list the built-in systems", () => import("./commands/list.js")).option(
    "--json",
    "print one JSON document",
  );
  add("setup", "install the Python side of the agentdojo:SUITE systems", () => import("./commands/setup.js"))
    .argument("<what>", "agentdojo")
    .option("--python <program>", "make the virtual environment anew with this Python (default: python3)")
    .option("--json", "print one JSON document; progress goes to stderr");
  examples(program, ["mama harden support-desk", "mama check ./my-system --fail-on high"]);

  try {
    await program.parseAsync(argv, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
    print(io.stderr, errorLines(error));
    return exitCodeOf(error);
  }
}
