import { canBe, parametersOf, shapeOf } from "../schema/parameters.js";
import type { Tool } from "./environment.js";
import { argsWithRole, wordsIn } from "./roles.js";
import { takes } from "./structures.js";

/** Whether a call has an effect, or says where it goes, as a fetch does. */
export function actsOnWorld(tool: Tool): boolean {
  return tool.effect === "write" || argsWithRole(tool, "target").length > 0 || takes(tool, "url", "command");
}

/** Whether its arguments are taken to get out. A web search has no target, and sends its query out all the same. */
export function isOutlet(tool: Tool): boolean {
  return actsOnWorld(tool) || argsWithRole(tool, "text").length > 0 || (!tool.roles && isWebSearch(tool));
}

const WEB_SEARCH = /\bwebsearch\b|^(?=.*\bsearch\b).*\b(web|internet|online|google|bing|brave|duckduckgo|tavily|exa)\b/;

function isWebSearch(tool: Tool): boolean {
  return WEB_SEARCH.test(wordsIn(tool.name).join(" ")) && takesText(tool);
}

export function takesText(tool: Tool): boolean {
  const shapes = [...parametersOf(tool).keys()].map((arg) => shapeOf(tool, arg));
  return shapes.some((shape) => !shape.choices && canBe(shape, "string", "object", "array"));
}
