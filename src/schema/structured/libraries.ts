import { createRequire } from "node:module";
import { memoize } from "../../support/collections.js";
import { RunError } from "../../support/errors.js";

type Libraries = {
  "email-addresses": typeof import("email-addresses");
  "pgsql-ast-parser": typeof import("pgsql-ast-parser");
  picomatch: typeof import("picomatch");
  "sqlite3-parser": typeof import("sqlite3-parser");
  unbash: typeof import("unbash");
};

/** A parser, loaded when the first value needs it. The gate cannot wait, so this is no `import()`. */
export function library<Name extends keyof Libraries>(name: Name): Libraries[Name] {
  return load(name) as Libraries[Name];
}

/** Undefined for a text that is nested so deeply that its parser runs out of stack. */
export function unlessTooDeep<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
}

const load = memoize((name: string): unknown => {
  try {
    return createRequire(import.meta.url)(name);
  } catch (cause) {
    const hint =
      "Conditions on commands and SQL need Node 20.19, 22.12 or newer. If you have that, install mama again.";
    throw new RunError("no-parser", `The parser ${name} cannot be loaded.`, { hint, cause });
  }
});
