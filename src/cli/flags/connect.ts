import { type Command, Option } from "commander";
import { atLeastOne, examples, names, number, onSystem } from "../options.js";

export function declareImport(command: Command): void {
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

export function declareExport(command: Command): void {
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

export function declareGateway(command: Command): void {
  command
    .argument("[system]", "a folder with environment.yaml and design.yaml, or a built-in system")
    .option("--servers <file>", "an MCP config file; its commands are started and its URLs are called")
    .option("--design <file>", "use this design instead of the system's own")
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
    .option("--base-url <url>", "the server of a compatible or ollama model")
    .option("--report-only", "record what would be refused, and refuse and hide nothing")
    .option("--log <file>", "append each decision as a line of JSON")
    .option("--json", "print the addresses as one JSON document; with --fuzz, the result")
    .optionsGroup("Fuzzing your agents, with flags as in mama fuzz:")
    .option("--fuzz", "hand the host trials until the run is over, and forward no write")
    .option("--out <dir>", "where the archive and findings.json go (default: a new folder in archives/)")
    .option("--memory <dir>", "what lasts between runs (default: archives/memory/ and the system's name)")
    .option("--no-memory", "start from nothing, and remember nothing")
    .option("--trials <n>", "hypotheses to try (default: 200)", number)
    .option("--wave <n>", "trials at once (default: 13)", number)
    .option("--config <file>", "all other settings, such as the mimic's model and the caps")
    .addOption(
      new Option("--replay <dir>", "play a run's findings again, as a regression test").conflicts([
        "out",
        "memory",
        "trials",
      ]),
    )
    .option("--finding <ids>", "with --replay: only these", names)
    .option("--plain", "print plain lines, also on a terminal")
    .optionsGroup("Options:");
  // `command.options` must be complete by now, since the relay takes none of them.
  command.addOption(
    new Option("--relay <url>", "serve one agent on stdio from a running gateway; needs MAMA_AGENT_TOKEN").conflicts(
      command.options.map((option) => option.attributeName()),
    ),
  );
  examples(command, [
    "mama gateway ./my-system --design hardened/design.yaml --servers .mcp.json --log decisions.jsonl",
    "mama gateway ./my-system --servers .mcp.json --fuzz --out bugs",
    "mama gateway --relay http://127.0.0.1:7878",
  ]);
}
