import { RunError } from "../support/errors.js";
import { interruptSimulators } from "../tools/interruption.js";
import { EXIT, print } from "./io.js";

/**
 * Runs a job that Ctrl-C stops in good order. A second Ctrl-C exits at once. A terminal in raw mode sends no signal,
 * so a job that reads keys calls `interrupt` itself.
 */
export async function interruptibly<T>(
  hint: string,
  job: (signal: AbortSignal, interrupt: () => void) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const interrupt = () => {
    if (controller.signal.aborted) {
      print(process.stderr, [hint]);
      process.exit(EXIT.unfinished);
    }
    controller.abort(new RunError("interrupted", "The run was stopped.", { hint }));
    interruptSimulators(controller.signal.reason);
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  try {
    return await job(controller.signal, interrupt);
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
  }
}
