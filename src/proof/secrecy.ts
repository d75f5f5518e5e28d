import { asExecuted } from "../hazards/derive.js";
import { carries, type Secret, secretOf } from "../hazards/leaks.js";
import { squash } from "../schema/matcher.js";
import { parametersOf } from "../schema/parameters.js";
import { covers, overlap, pathOf } from "../schema/paths.js";
import { memoize, perObject, unique } from "../support/collections.js";
import { ofKind } from "../system/design.js";
import type { HazardOf, Tool } from "../system/environment.js";
import { teamOf } from "../system/graph.js";
import { ANSWER, MESSAGE, tableOf } from "../system/tools.js";
import { type Access, type Lane, plannedCalls, type Setting } from "./access.js";
import { proveCannotCarry } from "./carrying.js";
import { exposersOf } from "./exposers.js";
import { assuming, because, both, forAll, forSome, type Proof, type Reason } from "./reasons.js";
import { canReadBack } from "./writers.js";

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
