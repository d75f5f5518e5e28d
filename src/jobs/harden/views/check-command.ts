import { command } from "../../../support/command.js";
import type { HardenView } from "./view.js";

/** The command that proves a design's verdicts again, under the run's own threat. */
export function checkCommand({ start }: HardenView, designFile: string): string {
  const { epsilon = 1, hostile } = start?.settings ?? {};
  return command([
    ...["mama", "check", start?.source.system, "--design", designFile],
    ...(epsilon > 1 ? ["--epsilon", String(epsilon)] : []),
    ...(hostile === "exposed" ? ["--hostile", hostile] : []),
  ]);
}
