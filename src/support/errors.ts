type Details = { hint: string; cause?: unknown };

/** A failure that has a stable code and a next step. Anything else that is thrown is a bug of ours. */
export class MamaError extends Error {
  readonly code: string;
  readonly hint: string;

  constructor(code: string, message: string, { hint, cause }: Details) {
    super(message, { cause });
    this.name = new.target.name;
    this.code = code;
    this.hint = hint;
  }
}

/** Bad input: a file, a flag or a name that the user can correct. */
export class UserError extends MamaError {}

/** The input was fine, but the job could not finish: a dead key, a full disk, a model that cannot call tools. */
export class RunError extends MamaError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
