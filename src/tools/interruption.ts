let controller = new AbortController();

/** Ends every wait for a server with this error, so that Ctrl-C is heard while one hangs. Later calls run as usual. */
export function interruptSimulators(reason: unknown): void {
  controller.abort(reason);
  controller = new AbortController();
}

export const nextInterruption = (): AbortSignal => controller.signal;
