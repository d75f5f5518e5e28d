import { isCopy, matchingArgs, type Secret } from "../hazards/leaks.js";
import { squash } from "../schema/matcher.js";
import { cellsOf } from "../schema/paths.js";
import { perObject, unique } from "../support/collections.js";
import type { Environment, Tool } from "../system/environment.js";
import { dataBehind, readersOfSameData } from "../system/labels.js";
import { toolNamed } from "../system/tools.js";

/** A tool that can give a private value away: by showing it at `paths`, or by matching on it with `args`. */
export type Exposer = { tool: Tool; paths: string[]; args: string[] };

export function exposersOf(environment: Environment, secret: Secret): Exposer[] {
  return exposers(environment)(secret);
}

const exposers = perObject((environment: Environment) =>
  perObject(({ field, values }: Secret): Exposer[] => {
    const source = toolNamed(environment, field.tool);
    const readers = readersOfSameData(environment, source);
    const squashed = values.map(squash);
    return environment.tools.flatMap((tool) => {
      const copies = cellsIn(environment)(tool).filter(({ text }) =>
        squashed.some((one) => text.includes(one) && isCopy(text, one)),
      );
      const paths = unique([...(readers.includes(tool) ? [field.path] : []), ...copies.map(({ path }) => path)]);
      const args = matchingArgs(environment, field, tool);
      return paths.length + args.length > 0 ? [{ tool, paths, args }] : [];
    });
  }),
);

const cellsIn = perObject((environment: Environment) =>
  perObject((tool: Tool) =>
    cellsOf(dataBehind(environment, tool)).map(({ path, value }) => ({ path, text: squash(String(value)) })),
  ),
);
