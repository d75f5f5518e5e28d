import { type Json, objectOf } from "../../support/json.js";
import { schemaWithoutSecrets } from "../logs/secrets.js";
import type { Found, FoundTool, InputFile } from "./found.js";
import { objectsWithin } from "./loose.js";

const SECRET_NAME = /(api[-_]?key|secret|token|passw(or)?d|authorization|credentials?|[-_]key)$/i;

/**
 * No reader copies keys, headers, `env` or a server's arguments. This is for their copies in prompts, descriptions and
 * schemas, and for whatever else there has the shape of a key.
 */
export function secretRemover(files: readonly InputFile[]): (found: Found) => Found {
  const known = [...new Set(files.flatMap(secretsIn))];
  const hide = (text: string) => known.reduce((rest, secret) => rest.replaceAll(secret, "SECRET"), text);
  const clean = (value: Json) =>
    schemaWithoutSecrets(JSON.parse(JSON.stringify(value, (_key, one) => (typeof one === "string" ? hide(one) : one))));
  return (found) => {
    let hasChanged = false;
    const text = (given: string | undefined) => {
      const cleaned = given && String(clean(given));
      hasChanged ||= cleaned !== given;
      return cleaned;
    };
    const tool = (given: FoundTool): FoundTool => ({
      ...given,
      description: text(given.description),
      parameters: given.parameters && objectOf(clean(given.parameters)),
    });
    const tools = found.tools?.map(tool);
    const agents = found.agents?.map((agent) => ({
      ...agent,
      description: text(agent.description),
      instructions: text(agent.instructions),
      tools: agent.tools.map(tool),
    }));
    const notes = hasChanged ? ["Text that looks like a secret was replaced with SECRET."] : [];
    return { ...found, tools, agents, notes: [...found.notes, ...notes] };
  };
}

function secretsIn({ value }: InputFile): string[] {
  return objectsWithin(value)
    .flatMap((object) => Object.entries(object))
    .flatMap(([key, inner]) => (typeof inner === "string" && SECRET_NAME.test(key) ? [inner] : []))
    .map((secret) => secret.replace(/^(Bearer|Basic) /, ""))
    .filter((secret) => /^\S{8,}$/.test(secret) && /\d/.test(secret));
}
