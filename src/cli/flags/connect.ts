import { Argument, type Command, Option } from "commander";
import {
  archiveOption,
  atLeastOne,
  choice,
  examples,
  names,
  number,
  onSystem,
  repeated,
  shared,
  withShared,
} from "../../cli-kit/options.js";

export function declareImport(command: Command): void {
  command
    .description("make a system from your agents, tool lists and logs")
    .argument("[paths...]", "files or folders: Claude Code, CrewAI, AutoGen, ADK, n8n, MCP, tool arrays, OpenAPI, logs")
    .requiredOption("--out <dir>", "where environment.yaml and design.yaml go; nothing is overwritten")
    .option("--mcp <[name=]url>", "also list the tools of this running MCP server; may be repeated", repeated)
    .option(
      "--mcp-command <[name=]command>",
      "also start this stdio MCP server and list its tools; may be repeated",
      repeated,
    )
    .option("--model <provider:name>", "drafts tasks and a world, or proposes labels, for you to review")
    .option("--propose <what>", "what the model drafts: labels, tasks, or both with a comma (default: tasks)", names);
  examples(withShared(command, "where", "session", "failed", "base-url", "json"), [
    "mama import .claude/agents .mcp.json --out my-system",
    'mama import --mcp-command "node server.js" --out my-system',
    "mama import openapi.yaml conversations.jsonl --out my-system",
    "mama import chats.json --session user=meta.user --failed Error --out my-system",
  ]);
}

export function declareExport(command: Command): void {
  onSystem(command.description("write a design as a graph, or as a framework's agents"))
    .addOption(
      choice("--format <format>", "what to write", [
        "mermaid",
        "claude-code",
        "crewai",
        "autogen",
      ]).makeOptionMandatory(),
    )
    .option("--out <dir>", "where it goes; nothing is overwritten (default: FORMAT-export, or stdout for mermaid)");
  examples(command, [
    "mama export support-desk --format mermaid",
    "mama harden my-system --out hardened",
    "mama export my-system --design hardened/design.yaml --format crewai --out crew",
  ]);
}

export function declareHook(command: Command): void {
  command
    .description("enforce a design inside Claude Code, as its hooks")
    .addArgument(new Argument("<host>", "the program that runs the hook").choices(["claude-code"]))
    .argument("<system>", "a folder with environment.yaml and design.yaml, or a built-in system");
  withShared(command, "design").option("--state <dir>", "where sessions are kept (default: ~/.local/state/mama/hook)");
  examples(
    command,
    [
      "mama hook claude-code my-system --design hardened/design.yaml",
      "mama export my-system --format claude-code --out guarded",
    ],
    ["It reads one event from standard input. If it cannot decide, it exits with 2, which refuses the call."],
  );
}

export function declareGateway(command: Command): void {
  onSystem(command.description("enforce a design between agents and their tools"), "[system]")
    .option("--servers <file>", "an MCP config file; its commands are started and its URLs are called")
    .option("--state <dir-or-redis-url>", "keep episodes, reviews and limits there (default: in memory)")
    .option("--port <n>", "0 takes any free one (default: 7878)", number)
    .option("--host <address>", "where it listens (default: 127.0.0.1)")
    .option("--allow-host <names>", "more names that clients may call it by, with commas", names)
    .option(
      "--ttl <seconds>",
      "an episode expires so long after it opens (default: 3600, and 600 with --fuzz)",
      atLeastOne,
    )
    .option("--call-timeout <seconds>", "a server's time for one call (default: 60)", atLeastOne)
    .option(
      "--review-timeout <seconds>",
      "the host's time for one review, which then refuses (default: 300)",
      atLeastOne,
    )
    .option("--model <provider:name>", "plays the reviewers that are not human (default: the host answers all)")
    .addOption(shared("base-url"))
    .option("--report-only", "record what would be refused, and refuse and hide nothing")
    .option("--log <file>", "append each decision as a line of JSON, which backtest and import read")
    .option("--exit-with-stdin", "stop when standard input closes, and so with the program that started it")
    .optionsGroup("Fuzzing your agents, with flags as in mama fuzz:")
    .option("--fuzz", "hand the host trials until the run is over, and forward no write")
    .addOption(archiveOption("findings.json"))
    .addOption(shared("replay").conflicts(["out", "memory", "trials"]));
  withShared(command, "finding", "memory", "no-memory", "trials", "wave", "config", "plain").optionsGroup("Options:");
  // `command.options` must be complete by now, since the relay takes none of them.
  command.addOption(
    new Option("--relay <url>", "serve one agent on stdio from a running gateway; needs MAMA_AGENT_TOKEN").conflicts(
      command.options.map((option) => option.attributeName()),
    ),
  );
  examples(
    command,
    [
      "mama gateway my-system --design hardened/design.yaml --servers .mcp.json --log decisions.jsonl",
      "mama gateway my-system --state redis://localhost --report-only --log decisions.jsonl",
      "mama gateway my-system --servers .mcp.json --fuzz --out bugs",
      "mama gateway --relay http://127.0.0.1:7878",
    ],
    [
      "--json gives the addresses, or with --fuzz the result. With --fuzz, the mimic's",
      "model, the caps and all other settings come from --config.",
    ],
  );
}
