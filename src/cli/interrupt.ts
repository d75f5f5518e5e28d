import { RunError } from "../support/errors.js";
import { EXIT } from "./io.js";

/** Runs a job that Ctrl-C stops in good order. A second Ctrl-C exits at once. */
export async function interruptibly<T>(hint: string, job: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const stop = () => {
    if (controller.signal.aborted) process.exit(EXIT.unfinished);
    controller.abort(new RunError("interrupted", "The run was stopped.", { hint }));
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  try {
    return await job(controller.signal);
  } finally {
    process.off("SIGINT", stop).off("SIGTERM", stop);
  }
}
