import { AGENTDOJO_PREFIX } from "../connect/agentdojo/suites.js";
import { type LoadedSystem, loadSystem } from "../scoring/brief.js";

/** What SYSTEM can name on the command line: a folder, a built-in system, or `agentdojo:SUITE`. */
export async function openSystem(name: string, options: { design?: string }): Promise<LoadedSystem> {
  if (!name.startsWith(AGENTDOJO_PREFIX)) return loadSystem(name, options);
  const { loadAgentDojo } = await import("../connect/agentdojo/load.js");
  return loadAgentDojo(name.slice(AGENTDOJO_PREFIX.length), options);
}
