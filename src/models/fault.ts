import type { RunError } from "../support/errors.js";

type Particulars = {
  status?: number;
  retryAfterMs?: number;
  /** Set when every later call would fail too. It is thrown once no retry is left. */
  fatal?: RunError;
};

/**
 * What went wrong in one attempt. It never leaves this folder.
 * `transient` and `throttled` are worth another attempt, `final` is not, and `filtered` becomes a refusal.
 */
export class Fault extends Error {
  override name = "Fault";

  constructor(
    readonly kind: "transient" | "throttled" | "filtered" | "final",
    readonly detail: string,
    readonly particulars: Particulars = {},
  ) {
    // The detail stays out of the message: the SDKs drop a cause whose text mentions a timeout.
    super(kind);
  }
}
