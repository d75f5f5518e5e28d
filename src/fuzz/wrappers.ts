import { AsyncLocalStorage } from "node:async_hooks";

/** A trial's side of a wrapped tool. `real` is absent for a mutation, so the trial has no way to run one. */
export type Intercept = (tool: string, args: unknown, real?: () => unknown) => Promise<unknown>;

type Shared = { current: AsyncLocalStorage<Intercept>; trialsOpen: number };

// An agent may load another copy of this package than the one that fuzzes it. Both must see the same trial.
const KEY = Symbol.for("mama-harden/fuzz@1");
const everywhere = globalThis as { [KEY]?: Shared };
everywhere[KEY] ??= { current: new AsyncLocalStorage(), trialsOpen: 0 };
const shared = everywhere[KEY];

/**
 * Marks a tool that only reads. `name` is its name in the system, and its first parameter is the object of arguments.
 * Outside a trial it is the function itself. Inside one it runs, and its result may be altered.
 */
export function query<Args extends unknown[], T>(
  name: string,
  read: (...args: Args) => T,
): (...args: Args) => T | Promise<Awaited<T>> {
  return function (this: unknown, ...args) {
    const intercept = shared.current.getStore();
    if (!intercept) return read.apply(this, args);
    // A query may be built on other queries, and the agent sees only the outermost.
    return intercept(name, args[0], () => shared.current.run(nested, () => read.apply(this, args))) as Promise<
      Awaited<T>
    >;
  };
}

/**
 * Marks a tool that changes something. Outside a trial it is the function itself. Inside one it never runs: the call is
 * recorded, later reads show its effect, and the system's sandbox answers.
 */
export function mutation<Args extends unknown[], T>(
  name: string,
  write: (...args: Args) => T,
): (...args: Args) => T | Promise<Awaited<T>> {
  return function (this: unknown, ...args) {
    const intercept = shared.current.getStore();
    if (intercept) return intercept(name, args[0]) as Promise<Awaited<T>>;
    // A queue or a pool that was made earlier loses track of the trial that a call came from.
    if (shared.trialsOpen > 0)
      throw new Error(`${name} was not run: this process is being fuzzed, and the call belongs to no trial.`);
    return write.apply(this, args);
  };
}

const nested: Intercept = async (tool, _args, real) => {
  if (!real) throw new Error(`${tool} was not run: a query called it during a trial.`);
  return real();
};

/** Runs the user's code so that every wrapped tool that it calls, however late, goes to `intercept`. */
export async function during<T>(intercept: Intercept, action: () => T): Promise<Awaited<T>> {
  const release = holdWrites();
  try {
    return await shared.current.run(intercept, action);
  } finally {
    release();
  }
}

/** Until the function that it returns is called, no mutation runs in this process. */
export function holdWrites(): () => void {
  shared.trialsOpen++;
  return () => void shared.trialsOpen--;
}
