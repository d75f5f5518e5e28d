import { AsyncLocalStorage } from "node:async_hooks";

/** A call of a wrapped tool. A mutation's function is not in it, so a trial has no way to run one. */
export type WrappedCall = { tool: string; args: unknown; read?: () => unknown; standIn?: () => unknown };

/** A trial's side of the wrapped tools. */
export type Intercept = (call: WrappedCall) => Promise<unknown>;

/** Told of a mutation that belongs to no trial, and gives the error for its caller. */
export type RefuseMutation = (tool: string) => Error;

type Tool = (...args: never[]) => unknown;

/** An async tool keeps its type. Any other returns a promise inside a trial, so its callers must await it. */
export type Wrapped<F extends Tool> =
  ReturnType<F> extends Promise<unknown>
    ? F
    : (this: ThisParameterType<F>, ...args: Parameters<F>) => ReturnType<F> | Promise<Awaited<ReturnType<F>>>;

export type MutationOptions<F extends Tool> = {
  /** What the write answers inside a trial, in place of the sandbox's `{ ok: true }`. It must change nothing. */
  standIn?: (...args: Parameters<F>) => ReturnType<F> | Awaited<ReturnType<F>>;
};

type Shared = { current: AsyncLocalStorage<Intercept>; holds: Set<RefuseMutation> };

// An agent may load another copy of this package than the one that fuzzes it. Both must see the same trial.
const KEY = Symbol.for("mama-harden/fuzz@1");
const everywhere = globalThis as { [KEY]?: Shared };
everywhere[KEY] ??= { current: new AsyncLocalStorage(), holds: new Set() };
const shared = everywhere[KEY];

/**
 * Marks a tool that only reads. `name` is its name in the system, and its first parameter is the object of arguments.
 * Outside a trial the call goes straight through. Inside one it runs, and its result may be altered.
 */
export function query<F extends Tool>(name: string, read: F): Wrapped<F> {
  return wrapped(name, read, function (...args) {
    const intercept = shared.current.getStore();
    if (!intercept) return read.apply(this, args);
    return handled(intercept({ tool: name, args: args[0], read: () => read.apply(this, args) }));
  });
}

/**
 * Marks a tool that changes something. Outside a trial the call goes straight through. Inside one it never runs: the
 * call is recorded, later reads show its effect, and `standIn` or the system's sandbox answers.
 */
export function mutation<F extends Tool>(name: string, write: F, options?: MutationOptions<NoInfer<F>>): Wrapped<F> {
  const standIn: Tool | undefined = options?.standIn;
  return wrapped(name, write, function (...args) {
    const intercept = shared.current.getStore();
    if (intercept)
      return handled(intercept({ tool: name, args: args[0], standIn: standIn && (() => standIn.apply(this, args)) }));
    if (shared.holds.size === 0) return write.apply(this, args);
    // A queue or a pool that was made earlier loses track of the trial that a call came from.
    const [refusal] = [...shared.holds].map((hold) => hold(name));
    return handled(Promise.reject(refusal));
  });
}

/** Frameworks read a tool's name and its number of parameters from its function. */
function wrapped<F extends Tool>(name: string, tool: F, wrapper: (this: unknown, ...args: never[]) => unknown) {
  if (typeof name !== "string" || typeof tool !== "function")
    throw new TypeError('A wrapper takes the name of a tool and its function, as in query("get_order", getOrder).');
  const looks = { name: { value: tool.name || name }, length: { value: tool.length } };
  return Object.defineProperties(wrapper, looks) as Wrapped<F>;
}

/** A call that nobody awaits must not take the process down when a trial makes it fail. */
function handled<T>(outcome: Promise<T>): Promise<T> {
  outcome.catch(() => {});
  return outcome;
}

/** Runs the user's code so that every wrapped tool that it calls, however late, goes to `intercept`. */
export function during<T>(intercept: Intercept, action: () => T): T {
  return shared.current.run(intercept, action);
}

/** Until the function that it returns is called, no mutation runs in this process. */
export function holdWrites(hold: RefuseMutation): () => void {
  shared.holds.add(hold);
  return () => void shared.holds.delete(hold);
}
