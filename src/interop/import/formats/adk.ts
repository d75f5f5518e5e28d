import { basename, dirname, resolve } from "node:path";
import { unique } from "../../../support/collections.js";
import {
  canonical,
  elementsOf,
  isObject,
  type Json,
  type JsonObject,
  leavesOf,
  objectOf,
  objectsOf,
} from "../../../support/json.js";
import { freeName, listOf } from "../../../support/text.js";
import {
  edgesBetween,
  type Found,
  type FoundAgent,
  type FoundEdge,
  type ImportFormat,
  type InputFile,
  refuseOver,
} from "../found.js";
import { isTrue, objectsWithin, paragraphs, textOf, textsOf } from "../loose.js";
import { serverName } from "./mcp-config.js";

const WITHOUT_MODEL = /(^|\.)(SequentialAgent|ParallelAgent|LoopAgent|Workflow)$/;

export const adk: ImportFormat = (unread) => {
  const byPath = new Map([...unread].filter(({ value }) => isObject(value)).map((file) => [resolve(file.path), file]));
  const configs = [...byPath.values()].filter(isConfig);
  const referred = new Set(configs.flatMap(({ path, value }) => leavesOf(value).map((leaf) => beside(path, leaf))));
  const rank = ({ path }: InputFile) =>
    /^root_agent\./.test(basename(path)) ? 0 : referred.has(resolve(path)) ? 2 : 1;
  return configs
    .sort((a, b) => rank(a) - rank(b))
    .flatMap((root) => (unread.has(root) ? [readTree(root, byPath, unread)] : []));
};

const beside = (file: string, reference: Json) => resolve(dirname(file), String(reference).replaceAll("\\", "/"));

function isConfig({ path, value }: InputFile): boolean {
  const { name, instruction, agent_class, sub_agents, agentClass, subAgents } = objectOf(value);
  const isNamed = textOf(name) ?? /^root_agent\./.test(basename(path));
  return Boolean(isNamed && (instruction ?? agent_class ?? sub_agents ?? agentClass ?? subAgents));
}

function readTree(root: InputFile, byPath: ReadonlyMap<string, InputFile>, unread: Set<InputFile>): Found {
  const agents: FoundAgent[] = [];
  const edges: FoundEdge[] = [];
  const notes: string[] = [];
  const added = new Map<JsonObject, string>();
  const heirsOf = new Map<string, string[]>();
  /** Those that cannot transfer to their parent. */
  const oneWay = new Set<string>();
  const free = (name: string) => {
    refuseOver("agents", agents.length + 1);
    return freeName((taken) => agents.some((agent) => agent.name === taken), name, "_");
  };

  const link = (senders: string[], receivers: string[], kind?: FoundEdge[2]) => {
    for (const edge of edgesBetween(senders, receivers, kind)) edges.push(edge);
    refuseOver("edges", edges.length);
  };

  const follow = (reference: JsonObject, from: string): { name: string; config: JsonObject } => {
    const path = textOf(reference.config_path ?? reference.configPath);
    const file = path === undefined ? undefined : byPath.get(beside(from, path));
    if (file) unread.delete(file);
    const config = file ? objectOf(file.value) : reference;
    if (file ?? isInline(config)) return { name: added.get(config) ?? add(config, file?.path ?? from), config };
    const target = path ?? textOf(objectOf(reference.code).name ?? reference.code ?? reference.name) ?? "agent";
    const name = free(basename(target).replace(/\.ya?ml$/, ""));
    agents.push({ name, tools: [], inheritsAllTools: true });
    notes.push(`${target} is code, or is not among the imported files, so ${name} may hold any tool.`);
    return { name, config: {} };
  };

  const add = (config: JsonObject, file: string): string => {
    const name = free(textOf(config.name) ?? "agent");
    const kind = kindOf(config);
    const { tools, servers, delegates } = holdingsOf(config);
    added.set(config, name);
    agents.push({
      name,
      description: textOf(config.description),
      instructions: paragraphs(config.global_instruction, config.instruction),
      tools: tools.map((tool) => ({ name: tool })),
      servers,
      inheritsAllTools: !WITHOUT_MODEL.test(kind) && !/(^|\.)(Llm)?Agent$/.test(kind),
    });
    if (Object.keys(config).some((key) => /callbacks?$/i.test(key))) {
      notes.push(`The callbacks of ${name} are code, so they are not counted as controls.`);
    }
    const references = [
      ...elementsOf(config.sub_agents ?? config.subAgents).map(referenceOf),
      ...nodesOf(config.edges),
    ];
    refuseOver("agents", references.length);
    const children = references.map((reference) => follow(reference, file));
    const names = children.map((child) => child.name);
    link(
      [name],
      delegates.map((one) => follow(one, file).name),
    );
    if (WITHOUT_MODEL.test(kind)) {
      link([name], names);
      if (!/SequentialAgent$/.test(kind)) link(names, names);
      else for (const [index, child] of names.entries()) link([child], names.slice(index + 1));
      return name;
    }
    const [asked, heirs] = [children.filter(isAsked), children.filter((child) => !isAsked(child))];
    const peers = heirs.map((child) => child.name);
    link(
      [name],
      asked.map((child) => child.name),
    );
    link([name], peers, "handoff");
    for (const { name: child, config: its } of heirs) {
      const hasModel = !WITHOUT_MODEL.test(kindOf(its));
      if (hasModel && !isTrue(its.disallow_transfer_to_peers ?? its.disallowTransferToPeers))
        link([child], peers, "handoff");
      if (hasModel && !isTrue(its.disallow_transfer_to_parent ?? its.disallowTransferToParent))
        link([child], [name], "handoff");
      else oneWay.add(child);
    }
    heirsOf.set(name, peers);
    return name;
  };

  unread.delete(root);
  const first = add(objectOf(root.value), root.path);
  const returning = leavingTo(first, heirsOf, oneWay);
  link(returning, [first], "handoff");
  if (returning.length > 0)
    notes.push(
      `After ${listOf(returning, "or")}, ADK gives the next turn to ${first} with all that was said, so each has a handoff to it.`,
    );
  if (agents.length > 1) notes.push("Agents also share state, which the edges do not show.");
  return { format: "Google ADK", file: root.path, agents, edges, notes };
}

const kindOf = (config: JsonObject) => textOf(config.agent_class ?? config.agentClass) ?? "LlmAgent";

/** In these modes a sub-agent is called like a tool. */
const isAsked = ({ config }: { config: JsonObject }) => /^(task|single_turn)$/.test(textOf(config.mode) ?? "");

/** An agent keeps the conversation for the next turn only if it, and each agent above it, may transfer to its parent. */
function leavingTo(root: string, heirsOf: ReadonlyMap<string, string[]>, oneWay: ReadonlySet<string>): string[] {
  const holders = new Set([root]);
  for (const holder of holders) for (const heir of heirsOf.get(holder) ?? []) holders.add(heir);
  const leaving = new Set([...holders].filter((holder) => holder !== root && oneWay.has(holder)));
  for (const holder of leaving) for (const heir of heirsOf.get(holder) ?? []) leaving.add(heir);
  return [...leaving].filter((holder) => holder !== root);
}

const isInline = ({ instruction, agent_class, agentClass, tools }: JsonObject) =>
  Boolean(instruction ?? agent_class ?? agentClass ?? tools);

/** A text where an agent belongs names its file, or its code. */
function referenceOf(node: Json): JsonObject {
  if (isObject(node)) return node;
  return /\.ya?ml$/i.test(textOf(node) ?? "") ? { config_path: node } : { code: node };
}

/** The files, code and inline agents that the edges of a workflow run through, each once. */
function nodesOf(edges: Json | undefined): JsonObject[] {
  const isNode = (one: JsonObject) => isInline(one) || ["config_path", "configPath", "code"].some((key) => key in one);
  const within = (value: Json | undefined): Json[] =>
    elementsOf(value).flatMap((one) => {
      if (!isObject(one) || isNode(one)) return [one];
      // It maps routes to nodes, or is one edge with its route beside its ends.
      return within("to_node" in one ? [one.from_node ?? null, one.to_node ?? null] : Object.values(one));
    });
  const nodes = unique(within(edges), canonical);
  const named = new Set(["START", "END", ...nodes.filter(isObject).flatMap(({ name }) => textsOf(name))]);
  return nodes.filter((node) => isObject(node) || !named.has(String(node))).map(referenceOf);
}

function holdingsOf(config: JsonObject): { tools: string[]; servers: string[]; delegates: JsonObject[] } {
  const tools: string[] = config.code_executor ? ["code_executor"] : [];
  const servers: string[] = [];
  const delegates: JsonObject[] = [];
  for (const entry of elementsOf(config.tools)) {
    const name = textOf(isObject(entry) ? entry.name : entry) ?? "unnamed_toolset";
    const given = objectOf(entry).args;
    const pairs = objectsOf(given).map((arg) => [textOf(arg.name), arg.value ?? null]);
    const args: JsonObject = Array.isArray(given) ? Object.fromEntries(pairs) : objectOf(given);
    const filter = objectsWithin(args).find(({ tool_filter }) => textsOf(tool_filter).length > 0)?.tool_filter;
    if (/(^|\.)AgentTool$/.test(name)) delegates.push(referenceOf(args.agent ?? {}));
    else if (!/toolset$/i.test(name)) tools.push(textOf(objectOf(args.func).name ?? args.func) ?? name);
    else if (textsOf(filter).length > 0) tools.push(...textsOf(filter));
    else servers.push(/(^|\.)mcptoolset$/i.test(name) ? serverName(args) : name);
  }
  return { tools, servers, delegates };
}
