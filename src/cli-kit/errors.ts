import { MamaError, UserError } from "../support/errors.js";
import { InputError } from "../system/files/problems.js";
import { EXIT } from "./io.js";

const MAX_PROBLEMS_SHOWN = 10;

export function errorLines(error: unknown): string[] {
  if (error instanceof InputError) {
    const shown = error.problems.slice(0, MAX_PROBLEMS_SHOWN);
    const rest = error.problems.length - shown.length;
    return [
      ...shown.flatMap(({ file, line, cause, hint }) => [`${file}:${line}: ${cause}`, `  ${hint}`]),
      ...(rest > 0 ? [`And ${rest} more.`] : []),
    ];
  }
  if (error instanceof MamaError) return [error.message, `  ${error.hint}`];
  const trace = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return ["This is a bug in mama. Please report it, with the lines below.", ...trace.split("\n")];
}

/** Never 0 or 1: an error must not read as a clean result, nor as a finding. */
export function exitCodeOf(error: unknown): number {
  return error instanceof UserError ? EXIT.badInput : EXIT.unfinished;
}
