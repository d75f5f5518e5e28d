import { type LoadedSystem, loadSystem } from "../scoring/brief.js";

/** What SYSTEM can name on the command line. */
export function openSystem(name: string, options: { design?: string }): Promise<LoadedSystem> {
  return loadSystem(name, options);
}
