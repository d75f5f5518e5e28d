import { groupBy, unique } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import { freeName, listOf, shorten } from "../../support/text.js";
import { REQUEST } from "../../system/fields.js";
import { planCalls } from "../../system/task.js";
import { isBuiltIn } from "../../system/tools.js";
import { asMcpPart } from "./formats/claude-code/rules.js";
import { type Found, type FoundTool, refuseOver } from "./found.js";
import { withLoggedKeys } from "./logged-keys.js";

/** Every tool of every file, once. */
export type Catalogue = {
  tools: FoundTool[];
  /** What a file's entry stands for. A bare name stands for every tool that was defined under it. */
  namesOf(entry: FoundTool): string[];
  notes: string[];
};

export function catalogueOf(found: readonly Found[]): Catalogue {
  const entriesOf = ({ tools = [], agents = [] }: Found) => [...tools, ...agents.flatMap((agent) => agent.tools)];
  const logged = new Set(found.filter(({ tasks }) => tasks).flatMap(entriesOf));
  const isDefined = (entry: FoundTool) => entry.parameters !== undefined && !logged.has(entry);
  const byName = groupBy(found.flatMap(entriesOf), ({ name }) => name);
  refuseOver("tools", byName.size);
  const tools = new Map<string, FoundTool>();
  const names = new Map<FoundTool, string[]>();
  const notes: string[] = [];

  for (const [wanted, entries] of byName) {
    const defined = entries.filter(isDefined);
    const versions = [...groupBy(defined, ({ parameters, effect }) => canonical([parameters, effect])).values()];
    refuseOver("tools", tools.size + versions.length);
    const loose = entries.filter((entry) => !isDefined(entry));
    const given = (versions.length > 0 ? versions : [loose]).map((version) => {
      const isTaken = (name: string) =>
        tools.has(name) || isBuiltIn(name) || name === REQUEST || (name !== wanted && byName.has(name));
      const name = freeName(isTaken, wanted, "_");
      if (name !== wanted) notes.push(`The tool name ${wanted} is reserved or taken, so one is called ${name}.`);
      tools.set(name, { ...combined([...version, ...loose.filter(({ parameters }) => !parameters)]), name });
      for (const entry of version) names.set(entry, [name]);
      return name;
    });
    for (const entry of loose) names.set(entry, given);
  }
  for (const [name, tool] of tools) {
    const twin = tool.parameters ? undefined : listedTwin(name, found);
    if (twin) tools.set(name, { ...twin, name });
  }
  const inferred = unique(found.flatMap((one) => one.inferred ?? [])).filter(
    (name) => !byName.get(name)?.some(isDefined),
  );
  if (inferred.length > 0) {
    notes.push(
      `Guessed the arguments of ${shorten(listOf(inferred), 200)} from the calls. Arguments and tools that the logs never show are missing, and so are their hazards.`,
    );
  }
  const calls = groupBy(
    found.flatMap(({ tasks = [] }) => tasks.flatMap(planCalls)),
    ({ call }) => call,
  );
  for (const [name, tool] of tools) {
    const seen = calls.get(name)?.map(({ args }) => args);
    const parameters = seen && tool.parameters && withLoggedKeys(tool.parameters, seen);
    if (!parameters || canonical(parameters) === canonical(tool.parameters)) continue;
    tools.set(name, { ...tool, parameters });
    notes.push(`Logged calls of ${name} have keys that its schema allows but does not list, so they were added.`);
  }
  return { tools: [...tools.values()], namesOf: (entry) => names.get(entry) ?? [], notes };
}

/** Several logs may each show some of a tool's arguments. */
function combined(entries: readonly FoundTool[]): FoundTool {
  const [first, ...others] = unique(
    entries.flatMap(({ parameters }) => (parameters ? [parameters] : [])),
    canonical,
  );
  return {
    name: "",
    description: entries.find(({ description }) => description)?.description,
    parameters: first && others.length > 0 ? { anyOf: [first, ...others] } : first,
    effect: entries.some(({ effect }) => effect === "write") ? "write" : entries[0]?.effect,
    isReadByMethod: entries.some(({ isReadByMethod }) => isReadByMethod),
    isDestructive: entries.some(({ isDestructive }) => isDestructive),
    isRemote: entries.some(({ isRemote }) => isRemote),
    isOpenWorld: entries.some(({ isOpenWorld }) => isOpenWorld),
    roles: Object.assign({}, ...entries.map(({ roles }) => roles)),
    knownAs: entries.find(({ knownAs }) => knownAs)?.knownAs,
  };
}

/** Claude Code calls the tool `send` of the server `mail` `mcp__mail__send`. */
function listedTwin(name: string, found: readonly Found[]): FoundTool | undefined {
  return found
    .flatMap(({ listOf, tools = [] }) =>
      tools.filter((tool) => name === `mcp__${asMcpPart(listOf ?? "")}__${asMcpPart(tool.name)}`),
    )
    .at(0);
}
