import { matchesField } from "../matcher.js";
import { type Conditions, isAmong } from "./conditions.js";
import { isAbsolute, liesIn, resolved } from "./file-paths.js";
import { baseOf, coversGlob } from "./globs.js";
import { listsHost } from "./hosts.js";
import { prefixOf, startsWith } from "./shell.js";

/**
 * The given conditions from which the wanted ones follow, or undefined if that cannot be shown. It takes a relative
 * path to start where the given ones say.
 */
export function impliedBy<Given extends Conditions>(wanted: Conditions, given: readonly Given[]): Given[] | undefined {
  // Conditions on a command's operands say nothing of the value as a path, nor the other way round.
  const onPaths = given.filter(({ commands }) => (commands === undefined) === (wanted.commands === undefined));
  const narrows = (
    key: "hosts" | "domains" | "commands" | "statements" | "tables",
    lists: (wide: string, narrow: string) => boolean,
  ) => {
    const wide = wanted[key];
    return wide ? [given.find((one) => one[key]?.every((narrow) => wide.some((entry) => lists(entry, narrow))))] : [];
  };
  const isSame = (one: string, other: string) => isAmong([one], [other]);
  const isApart = (glob: string) => (folder: string) =>
    isAbsolute(folder) && !overlap(resolved(folder).toLowerCase(), baseOf(glob).toLowerCase());
  const { under, notPaths = [], beneath, noneOf = [] } = wanted;
  const evidence = [
    ...(under
      ? [
          onPaths.find((one) =>
            one.under?.every((inner) => under.some((outer) => liesIn(resolved(inner), resolved(outer)))),
          ),
        ]
      : []),
    ...notPaths.map((glob) =>
      onPaths.find(
        (one) =>
          ((!beneath || one.beneath) && one.notPaths?.some((wide) => coversGlob(wide, glob))) ||
          one.under?.every(isApart(glob)),
      ),
    ),
    ...narrows("hosts", listsHost),
    ...narrows("domains", listsHost),
    ...narrows("commands", (wide, narrow) =>
      startsWith(
        (prefixOf(narrow) ?? []).map((text) => ({ text, expands: false })),
        wide,
      ),
    ),
    ...narrows("statements", isSame),
    ...narrows("tables", isSame),
    // A number also stands for the texts that spell it, so only its own kind rules it out.
    ...noneOf.map((value) =>
      given.find((one) => one.noneOf?.some((other) => typeof other === typeof value && matchesField(value, other))),
    ),
  ];
  return evidence.every((one) => one !== undefined) ? [...new Set(evidence)] : undefined;
}

function overlap(one: string, other: string): boolean {
  return liesIn(one, other) || liesIn(other, one);
}
