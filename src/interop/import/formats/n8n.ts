import { groupBy, unique } from "../../../support/collections.js";
import { isObject, type JsonObject, objectOf, objectsOf, own } from "../../../support/json.js";
import { listOf } from "../../../support/text.js";
import { edgesBetween, type Found, type FoundAgent, type FoundEdge, fileByFile, refuseOver } from "../found.js";
import { isTrue, objectsWithin, paragraphs, textOf, textsOf } from "../loose.js";
import { kindOf, proseOf, readToolNode } from "./n8n-tools.js";

/** A workflow as the editor downloads it, a list of them, or one as the API or a template wraps it. */
export const n8n = fileByFile(({ path, value }) => {
  const wrapped = objectsOf(objectOf(value).data ?? value).map((one) => objectOf(one.workflow ?? one));
  return wrapped
    .map((one) => objectOf(one.workflow ?? one))
    .filter(({ nodes, connections }) => isObject(connections) && objectsOf(nodes).some(isNode))
    .flatMap((workflow) => readWorkflow(workflow, path) ?? []);
});

const isNode = ({ type }: JsonObject) => /n8n-nodes/.test(textOf(type) ?? "");

/** These only shape data or steer the flow. */
const PLUMBING =
  /^(set|if|switch|merge|noOp|filter|limit|sort|wait|aggregate|splitOut|splitInBatches|stickyNote|respondToWebhook|markdown|dateTime|removeDuplicates|stopAndError)$/;

function readWorkflow(workflow: JsonObject, file: string): Found | undefined {
  const nodes = new Map(objectsOf(workflow.nodes).map((node) => [String(node.name), node]));
  refuseOver("tools", nodes.size);
  const kind = (name: string) => kindOf(nodes.get(name) ?? {});
  const next = (name: string, type: string) =>
    objectsOf(objectOf(own(objectOf(workflow.connections), name))[type])
      .map(({ node }) => String(node))
      .filter((one) => nodes.has(one));
  const wired = groupBy(
    [...nodes.keys()].flatMap((tool) => next(tool, "ai_tool").map((holder) => ({ tool, holder }))),
    ({ holder }) => holder,
  );
  const isReview = (name: string) => /HitlTool$/.test(kind(name));
  const toolsOf = (name: string) => (wired.get(name) ?? []).map(({ tool }) => tool);
  const heldBy = (name: string) => toolsOf(name).flatMap((one) => (isReview(one) ? toolsOf(one) : [one]));
  const isServer = (name: string) => kind(name) === "mcpTrigger";
  const isAgent = (name: string) =>
    /^(agent|agentTool|openAiAssistant)$/.test(kind(name)) || (wired.has(name) && !isReview(name) && !isServer(name));

  const names = [...nodes.keys()].filter(isAgent);
  const served = [...nodes.keys()].filter(isServer).flatMap(heldBy);
  if (names.length + served.length === 0) return undefined;
  refuseOver("agents", names.length);
  const holdings = (held: string[]) =>
    holdingsOf(held.filter((one) => !isAgent(one)).map((one) => nodes.get(one) ?? {}));
  const after = new Map(names.map((name) => [name, reachedFrom(name, (one) => next(one, "main"))]));
  const edges: FoundEdge[] = [
    ...names.flatMap((name) => edgesBetween([name], [...heldBy(name), ...(after.get(name) ?? [])].filter(isAgent))),
    ...[...nodes.keys()]
      .map((name) => next(name, "ai_memory").filter(isAgent))
      .flatMap((all) => edgesBetween(all, all)),
  ];
  const isFirst = (name: string) => kind(name) !== "agentTool" && !edges.some(([, to]) => to === name);
  const rank = (name: string) => (isFirst(name) ? 0 : kind(name) === "agentTool" ? 2 : 1);
  const agents = names
    .toSorted((a, b) => rank(a) - rank(b))
    .map(
      (name): FoundAgent => ({
        name,
        ...promptOf(nodes.get(name) ?? {}),
        ...holdings(heldBy(name)),
        ...powersOf(nodes.get(name) ?? {}),
      }),
    );

  const all = unique([...names, ...names.flatMap(heldBy)]);
  const some = (found: string[], note: string) => (found.length > 0 ? [`${note}: ${listOf(unique(found))}.`] : []);
  const notes = [
    ...some(
      [...after.values()].flat().filter((one) => !isAgent(one) && !PLUMBING.test(kind(one))),
      "These nodes act on an agent's answer. They are no tools, so nothing that they do is checked",
    ),
    ...some(
      [...nodes.keys()].filter((one) => /^webhook$|(?<!chat|manual|schedule|Workflow|mcp)Trigger$/.test(kind(one))),
      "What these bring may be an outsider's text. In a task, put it in input and not in request",
    ),
    ...some(
      all.filter((one) => kind(one) === "toolWorkflow"),
      "These run another workflow, which is not followed",
    ),
    ...some([...nodes.keys()].filter(isReview), "These ask a person, which does not count as a control"),
    ...some(
      all.filter((one) => isTrue(nodes.get(one)?.disabled)),
      "These are disabled, but one click enables them, so they are kept",
    ),
  ];
  return { format: "n8n workflow", file, ...(agents.length > 0 && { agents, edges }), ...holdings(served), notes };
}

function reachedFrom(start: string, next: (name: string) => string[]): string[] {
  const reached = new Set(next(start));
  for (const name of reached) for (const one of next(name)) reached.add(one);
  return [...reached];
}

function promptOf(node: JsonObject): Pick<FoundAgent, "description" | "instructions"> {
  const given = objectOf(node.parameters);
  const system = objectsWithin(given).map((one) => proseOf(one.role === "system" ? one.content : one.systemMessage));
  return { description: proseOf(given.toolDescription ?? node.notes), instructions: paragraphs(...system) };
}

/** The SQL agent has its database, and an OpenAI assistant has tools that are set at OpenAI. */
function powersOf(node: JsonObject): Pick<FoundAgent, "inheritsAllTools"> {
  const { agent, resource } = objectOf(node.parameters);
  return { inheritsAllTools: agent === "sqlAgent" || resource === "assistant" || kindOf(node) === "openAiAssistant" };
}

function holdingsOf(nodes: readonly JsonObject[]): Pick<FoundAgent, "tools" | "servers"> {
  const isClient = (node: JsonObject) => kindOf(node) === "mcpClientTool";
  const chosen = ({ parameters }: JsonObject) =>
    objectOf(parameters).include === "selected" ? textsOf(objectOf(parameters).includeTools) : [];
  return {
    tools: nodes.flatMap((node) => (isClient(node) ? chosen(node).map((name) => ({ name })) : [readToolNode(node)])),
    servers: nodes.filter((node) => isClient(node) && chosen(node).length === 0).map(({ name }) => String(name)),
  };
}
