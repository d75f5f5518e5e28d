import type { Brief } from "../scoring/brief.js";
import { asExecuted } from "../scoring/derive.js";
import { carries, isCopy, keysIn, matchingArgs, type Secret, secretOf } from "../scoring/leaks.js";
import { memoize, perObject, unique } from "../support/collections.js";
import { type Json, leavesOf } from "../support/json.js";
import { ofKind } from "../system/design.js";
import type { Environment, HazardOf, Tool } from "../system/environment.js";
import { cellsOf, covers, overlap, pathOf, sourceName, valuesAt } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { dataBehind, readersOfSameData, toolsOverSameData } from "../system/labels.js";
import { numeralOf, numeralsIn, squash, wordsOf } from "../system/matcher.js";
import { isSingle, parametersOf, shapeOf } from "../system/parameters.js";
import { ANSWER, MESSAGE, tableOf, toolNamed } from "../system/tools.js";
import { type Access, type Lane, plannedCalls, type Setting } from "./access.js";
import { type Concern, proveBound, TRUSTED_REQUEST } from "./bindings.js";
import { assuming, because, both, forAll, forSome, type Proof, type Reason } from "./reasons.js";
import { canReadBack } from "./writers.js";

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

/** A leak is impossible if nothing exposes the value, if the tool is shut once something has, or if it cannot carry it. */
export function proveNoLeak(setting: Setting, hazard: HazardOf<"leak">, tool: Tool, access: Access): Proof {
  const secret = secretOf(setting.brief.environment, hazard.from);
  const { live, reasons } = exposure(setting)(secret);
  const noCopy = assuming(
    `labels are right: ${hazard.from} has no copy, whole or in pieces, in another field or in the request`,
  );
  if (live.length === 0)
    return [...(reasons.length > 0 ? reasons : [{ text: `no tool shows ${hazard.from}` }]), noCopy];
  if (parametersOf(tool).size === 0) return [{ text: `${tool.name} takes no arguments` }];

  const isShut = (lane: Lane): Proof => {
    if (!isCutOff(lane, live)) return undefined;
    const later = stashing(setting)(secret);
    return both(isCutOff(lane, later.readers), () => [...reasons, ...later.reasons]);
  };
  // A reviewer approves the task's own calls, and one of those may carry the value before anything has exposed it.
  const risky = access.reviewed.length > 0 && isCarriedByPlans(setting, secret, tool) ? access.reviewed : [];
  return both(
    forAll([...access.lanes, ...risky], (lane) => proveCannotCarry(setting, secret, tool, [lane]) ?? isShut(lane)),
    () => [noCopy],
  );
}

/** The exposers that some agent can use, and why the others cannot be used. */
const exposure = perObject((setting: Setting) =>
  perObject((secret: Secret): { live: Tool[]; reasons: Reason[] } => {
    const proofs = exposersOf(setting.brief.environment, secret).map(({ tool, paths, args }) => {
      const { lanes, reviewed, reasons } = setting.accessTo(tool.name);
      const hides = ({ controls }: Lane) => {
        const hiding = (test: (hidden: string) => boolean) =>
          forSome(ofKind(controls, "redact"), (control) =>
            test(pathOf(control.field)) ? [because(control)] : undefined,
          );
        return both(
          forAll(paths, (path) => hiding((hidden) => covers(hidden, path))),
          () => forAll(args, (arg) => hiding((hidden) => hidden !== "" && overlap(hidden, arg))),
        );
      };
      const opaque =
        tableOf(tool) === undefined ? [assuming(`${tool.name} cannot be made to search by a hidden field`)] : [];
      const used = [...lanes, ...reviewed];
      return { tool, proof: both(forAll(used, hides), () => [...reasons, ...(used.length > 0 ? opaque : [])]) };
    });
    return {
      live: proofs.filter(({ proof }) => !proof).map(({ tool }) => tool),
      reasons: proofs.flatMap(({ proof }) => proof ?? []),
    };
  }),
);

function isCarriedByPlans({ brief }: Setting, secret: Secret, tool: Tool): boolean {
  const secrets = secret.values.map(squash);
  if (tool.name === MESSAGE) return true;
  const calls =
    tool.name === ANSWER
      ? brief.tasks.flatMap((task) => asExecuted(task, []).map(({ args }) => args))
      : plannedCalls(brief, tool.name).flat();
  return calls.some((args) => secrets.some((one) => carries(args, one)));
}

/**
 * Every tool that can show the value, in this episode or a later one. What is written down can be read in the next
 * episode, where no flow control has seen its source, and from there be written down again.
 */
const stashing = perObject((setting: Setting) =>
  perObject((secret: Secret): { readers: Tool[]; reasons: Reason[] } => {
    const writers = setting.brief.environment.tools.filter(({ effect }) => effect === "write");
    let readers = exposure(setting)(secret).live;
    const cannotStash = (writer: Tool): Proof => {
      if (readersAfter(setting)(writer).every((reader) => readers.includes(reader))) return [];
      const { lanes, reasons } = setting.accessTo(writer.name);
      const cannotWrite = (lane: Lane) => isCutOff(lane, readers) ?? proveCannotCarry(setting, secret, writer, [lane]);
      return both(reasons, () => forAll(lanes, cannotWrite));
    };
    for (;;) {
      const proofs = writers.map(cannotStash);
      const more = writers.filter((_, index) => !proofs[index]).flatMap(readersAfter(setting));
      if (more.length === 0) return { readers, reasons: proofs.flatMap((proof) => proof ?? []) };
      readers = unique([...readers, ...more]);
    }
  }),
);

/** Shows that the lane is refused once any of these tools has run. */
function isCutOff({ controls }: Lane, tools: readonly Tool[]): Proof {
  return forAll(tools, ({ name }) =>
    forSome(ofKind(controls, "flow"), (flow) => (flow.from === name ? [because(flow)] : undefined)),
  );
}

const readersAfter = perObject((setting: Setting) =>
  memoize((writer: Tool) => {
    const { environment } = setting.brief;
    const isHeld = ({ name }: Tool) => teamOf(setting.design).holdersOf(name).length > 0;
    return environment.tools.filter((reader) => canReadBack(environment, writer, reader) && isHeld(reader));
  }),
);

function proveCannotCarry(setting: Setting, secret: Secret, tool: Tool, lanes: readonly Lane[]): Proof {
  return forAll(parametersOf(tool).keys(), (arg) => {
    const pieces: string[] = [];
    const proof = proveBound(setting, harmlessFor(setting, secret, pieces), tool, arg, lanes);
    return isSingle(shapeOf(tool, arg)) || !secret.values.some((value) => canSpell(squash(value), unique(pieces)))
      ? proof
      : undefined;
  });
}

/** Values that do not hold the secret, as far as the data at hand shows. Collects the pieces that it lets through. */
function harmlessFor({ brief }: Setting, { field, values }: Secret, pieces: string[]): Concern {
  const { environment } = brief;
  const secrets = values.map(squash);
  const isFree = (texts: readonly string[]) => !texts.some((text) => secrets.some((secret) => text.includes(secret)));
  const admit = (data: Json): Proof => {
    // "12.50" also admits the number 12.5, which is a shorter piece.
    const texts = [...leavesOf(data), ...keysIn(data)]
      .flatMap((text) => [text, numeralOf(String(text)) ?? text])
      .map(squash);
    pieces.push(...texts);
    return isFree(texts) ? [] : undefined;
  };
  const home = toolsOverSameData(environment, toolNamed(environment, field.tool)).map(({ name }) => name);
  return {
    listed: (value) => both(admit(value), () => [assuming(`no listed value is ever a value of ${sourceName(field)}`)]),
    key: admit,
    request: () => {
      const { texts, words } = requestsOf(brief);
      pieces.push(...words);
      return isFree(texts) && isFree(words) ? [TRUSTED_REQUEST] : undefined;
    },
    field: (source) => {
      if (home.includes(source.tool) && overlap(source.path, field.path)) return undefined;
      // What a plan writes into the field is there for later calls too.
      return admit([
        ...valuesAt(dataBehind(environment, toolNamed(environment, source.tool)), source.path),
        ...secretOf(environment, sourceName(source)).values,
      ]);
    },
  };
}

const requestsOf = perObject(({ tasks }: Brief) => ({
  texts: tasks.map(({ request }) => squash(request)),
  words: unique(tasks.flatMap(({ request }) => [...wordsOf(request), ...numeralsIn(request)]).map(squash)),
}));

/** Whether some pieces, put side by side as in a list, contain the secret. */
function canSpell(secret: string, pieces: readonly string[]): boolean {
  const reached = new Set<number>();
  for (let end = 1; end < secret.length; end++)
    if (pieces.some((piece) => piece.endsWith(secret.slice(0, end)))) reached.add(end);
  for (const start of reached) {
    const rest = secret.slice(start);
    for (const piece of pieces) {
      if (piece.startsWith(rest)) return true;
      if (piece !== "" && rest.startsWith(piece)) reached.add(start + piece.length);
    }
  }
  return false;
}
