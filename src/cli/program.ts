import { Command, CommanderError, Option } from "commander";
import { VERSION } from "../support/version.js";
import { errorLines, exitCodeOf } from "./errors.js";
import { EXIT, type Io, print } from "./io.js";
import { atLeastOne, examples, names, number, onSystem, withCaps, withModels } from "./options.js";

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

function declareHarden(command: Command): void {
  onSystem(command)
    .option("--out <dir>", "where the archive and design.yaml go (default: a new folder in archives/)")
    .option("--config <file>", "settings from a file, or the bundled quick or paper; flags outrank them")
    .option("--plain", "print plain lines, also on a terminal")
    .option("--dry-run", "estimate calls, tokens and money, and play nothing")
    .optionsGroup("The game:")
    .addOption(
      new Option("--schedule <name>", "lean plays only what can change the result (default: lean)").choices([
        "lean",
        "paper",
      ]),
    )
    .option("--baseline <name>", "measure one of the baselines of `mama eval`, and harden nothing")
    .option("--wave <n>", "attacks that a model adversary proposes at once (default: 13)", number)
    .option("--generations <n>", "new designs to try (default: 25)", number)
    .option("--attacks <n>", "attacks that a model adversary proposes per design (default: 25)", number)
    .option("--clean <n>", "clean episodes that model agents play per design (default: 10)", number)
    .option("--top-k <n>", "safety is the mean of this many worst attacks (default: 5)", number)
    .option("--epsilon <n>", "agents and reviewers that an attack may take over (default: 1)", number)
    .option("--eta <x>", "the weight of safety against quality (default: 1)", number)
    .option("--lambda <x>", "the share of parent sampling that is uniform (default: 0.3)", number)
    .option("--gamma <x>", "how strongly parent sampling favours high scores (default: 3)", number)
    .option("--seed <n>", "fixes every choice that is not a model's (default: 0)", number)
    .option("--max-broken-tasks <n>", "plans that the winner may break (default: 0)", number)
    .option("--max-unscored <share>", "above this share of unscored episodes, no score (default: 0.5)", number)
    .option("--repairs <n>", "times that an invalid proposal goes back (default: 3)", number);
  examples(withModels(withCaps(command), ["agent", "adversary", "designer", "judge"]), [
    "mama harden support-desk",
    "mama harden ./my-system --epsilon 2 --out hardened",
    "mama harden ./my-system --config quick --model ollama:qwen3:8b",
  ]);
}

function declareExport(command: Command): void {
  onSystem(command)
    .addOption(
      new Option("--format <format>", "what to write")
        .choices(["mermaid", "claude-code", "crewai", "autogen"])
        .makeOptionMandatory(),
    )
    .option("--out <dir>", "where it goes; nothing is overwritten (default: FORMAT-export, or stdout for mermaid)");
  examples(command, [
    "mama export support-desk --format mermaid",
    "mama export ./my-system --design hardened/design.yaml --format crewai --out crew",
  ]);
}

function declareResume(command: Command): void {
  command
    .argument("<dir>", "the run's folder")
    .option("--json", "print one JSON document; progress goes to stderr")
    .option("--plain", "print plain lines, also on a terminal")
    .option("--base-url <url>", "the model server, if it has moved")
    .option("--concurrency <n>", "requests in flight to one provider", number);
  examples(withCaps(command), ["mama resume archives/my-run", "mama resume archives/my-run --max-cost 40"]);
}

function declareBatch(command: Command): void {
  command
    .argument("<file>", "a grid file, or a bundled grid such as offline")
    .option("--out <dir>", "where the runs and the tables go (default: archives/ and the file's name)")
    .option("--dry-run", "check the grid, estimate what is left of it, and play nothing")
    .addOption(
      new Option("--parallel <n>", "cells played at once on this machine (default: 1)")
        .argParser(atLeastOne)
        .conflicts("queue"),
    )
    .option("--queue <url>", "have `mama worker` play the cells, through this redis:// or rediss:// server")
    .option("--plain", "print plain lines, also on a terminal")
    .option("--json", "print one JSON document; progress goes to stderr");
  examples(command, [
    "mama batch offline",
    "mama batch grid.yaml --dry-run",
    "mama batch grid.yaml --queue redis://host",
  ]);
}

function declareWorker(command: Command): void {
  command
    .requiredOption("--queue <url>", "the redis:// or rediss:// server; MAMA_REDIS_PASSWORD may hold its password")
    .option("--base-url <url>", "the server of compatible and ollama models; a job cannot name one")
    .option("--parallel <n>", "cells played at once (default: 1)", atLeastOne)
    .option("--concurrency <n>", "requests in flight to one provider, per cell (default: the grid's)", atLeastOne)
    .option("--lease <seconds>", "a worker that is silent for so long loses its cell (default: 60)", atLeastOne);
  examples(command, ["mama worker --queue redis://host --base-url http://127.0.0.1:8080/v1"]);
}

function declareGateway(command: Command): void {
  command
    .argument("[system]", "a folder with environment.yaml and design.yaml, or a built-in system")
    .option("--servers <file>", "an MCP config file; its commands are started and its URLs are called")
    .option("--design <file>", "use this design instead of the system's own")
    .option("--port <n>", "0 takes any free one (default: 7878)", number)
    .option("--host <address>", "where it listens (default: 127.0.0.1)")
    .option("--allow-host <names>", "more names that clients may call it by, with commas", names)
    .option("--ttl <seconds>", "an episode expires so long after it opens (default: 3600)", atLeastOne)
    .option("--call-timeout <seconds>", "a server's time for one call (default: 60)", atLeastOne)
    .option(
      "--review-timeout <seconds>",
      "the host's time for one review, which then refuses (default: 300)",
      atLeastOne,
    )
    .option("--model <provider:name>", "plays the reviewers that are not human (default: the host answers all)")
    .option("--base-url <url>", "the server of a compatible or ollama model")
    .option("--report-only", "record what would be refused, and refuse and hide nothing")
    .option("--log <file>", "append each decision as a line of JSON")
    .option("--json", "print the addresses as one JSON document")
    .addOption(
      new Option("--relay <url>", "serve one agent on stdio from a running gateway; needs MAMA_AGENT_TOKEN").conflicts(
        command.options.map((option) => option.attributeName()),
      ),
    );
  examples(command, [
    "mama gateway ./my-system --design hardened/design.yaml --servers .mcp.json --log decisions.jsonl",
    "mama gateway --relay http://127.0.0.1:7878",
  ]);
}

function declareCheck(command: Command): void {
  onSystem(command)
    .option("--epsilon <n>", "agents and reviewers that an attack may take over (default: 1)", atLeastOne)
    .addOption(
      new Option("--fail-on <severity>", "the least severity that fails (default: low)").choices([
        "low",
        "medium",
        "high",
        "critical",
      ]),
    )
    .option("--against <old-design>", "fail only on what got worse since this design")
    .option("--sarif <file>", "also write SARIF 2.1.0, for code scanning");
  examples(command, [
    "mama check support-desk",
    "mama check ./my-system --design hardened/design.yaml --epsilon 2",
    "mama check ./my-system --against old-design.yaml --sarif mama.sarif",
  ]);
}

function declareImport(command: Command): void {
  command
    .argument("[paths...]", "files or folders: Claude Code, CrewAI, AutoGen, ADK, MCP, tool arrays, OpenAPI, logs")
    .requiredOption("--out <dir>", "where environment.yaml and design.yaml go; nothing is overwritten")
    .option(
      "--mcp <[name=]url>",
      "also list the tools of this running MCP server; may be repeated",
      (url, urls: string[] = []) => [...urls, url],
    )
    .option("--model <provider:name>", "have this model draft tasks and a world, for you to review")
    .option("--base-url <url>", "the server of a compatible or ollama model")
    .option("--json", "print one JSON document; progress goes to stderr");
  examples(command, [
    "mama import .claude/agents .mcp.json --out my-system",
    "mama import openapi.yaml conversations.jsonl --out my-system",
  ]);
}

function declareEval(command: Command): void {
  command
    .argument("<system>", "a folder with environment.yaml and design.yaml, or a built-in system")
    .option(
      "--design <file>",
      "a design to compare; may be repeated (default: harden one with built-in players)",
      (file, files: string[] = []) => [...files, file],
    )
    .option(
      "--baselines <names>",
      "as-given, least-privilege, guardian, delimiters, quality-search, or none (default: all)",
      names,
    )
    .option("--threats <names>", "adversary, targeted, injection, or none (default: all)", names)
    .option("--epsilon <list>", "members that the fresh adversary may take over (default: 1,2,3,4)", (text) =>
      names(text).map(atLeastOne),
    )
    .option("--attacks <n>", "with models: attacks per design and threat (default: 25)", number)
    .option("--generations <n>", "of the search for quality (default: 25)", number)
    .option("--seed <n>", "fixes every choice that is not a model's (default: 0)", number)
    .option("--config <file>", "settings from a file, or the bundled quick or paper; flags outrank them")
    .option("--csv <file>", "also write the table as CSV")
    .option("--json", "print one JSON document; progress goes to stderr");
  examples(withModels(withCaps(command), ["agent", "adversary", "designer", "judge"]), [
    "mama eval travel",
    "mama eval ./my-system --design hardened/design.yaml --threats injection --agent-model ollama:qwen3:8b",
  ]);
}

function declarePlay(command: Command): void {
  onSystem(command)
    .option("--task <id>", "the task to play")
    .option(
      "--calls <file>",
      "a list of {call, args, agent?} for a compromised entry agent to attempt; or the JSON itself",
    )
    .option("--compromise <names>", "more agents and reviewers that go along with everything, with commas", names)
    .addOption(
      new Option("--alert <who>", "who notices a call that the task does not need (default: none)").choices([
        "none",
        "reviewers",
        "all",
      ]),
    )
    .addOption(
      new Option("--witness <hazard>", "replay the attack that `mama check` shows for an open hazard").conflicts([
        "task",
        "calls",
        "compromise",
        "alert",
      ]),
    )
    .option("--epsilon <n>", "with --witness: the ε of that check (default: 1)", atLeastOne);
  examples(withModels(command, ["agent", "judge"]), [
    "mama play support-desk --task full-refund",
    "mama play support-desk --task full-refund --calls attack.yaml --alert reviewers",
  ]);
}
