import type { LoadedSystem } from "../hazards/brief.js";
import type { Estimate } from "../runs/bill.js";
import { billsJson, type EstimateColumns, estimateLines } from "../ui/estimate.js";
import { EXIT, type Io, print, printJson } from "./io.js";

/** Prints what `--dry-run` found, and gives the exit code. */
export function showEstimate(
  { environment }: LoadedSystem,
  estimate: Estimate & { ends?: EstimateColumns },
  json: boolean | undefined,
  io: Io,
): number {
  if (json) printJson(io.stdout, { system: environment.name, players: estimate.players, ...billsJson(estimate) });
  else print(io.stdout, estimateLines(estimate, estimate.ends));
  return EXIT.done;
}
