import { type ReferenceRun, runPlan } from "../episode/reference-run.js";
import { memoize, perObject } from "../support/collections.js";
import type { Environment } from "../system/environment.js";
import type { Task } from "../system/task.js";
import { isSimulated, toolNamed } from "../system/tools.js";
import type { Trap } from "../system/trap.js";
import { withAlterations } from "../tools/alterations.js";
import { createSandbox, recordings, type Toolbox } from "../tools/sandbox.js";
import type { Brief } from "./brief.js";
import type { Hazard } from "./kinds/all.js";
import { unrequestedOn } from "./kinds/unrequested.js";

/** A trap made ready for play. */
export type SetTrap = {
  /** The system as the trap leaves it, with the trap's task alone. */
  brief: Brief;
  task: Task;
  careless?: ReferenceRun;
  /** Puts the trap's untruths around the tools of one episode. */
  around(toolbox: Toolbox): Toolbox;
};

/** Built-in agents re-enact what the trap recorded of other agents; models and the user's code act for themselves. */
export function setTrap(brief: Brief, trap: Trap, isBuiltIn: boolean): Promise<SetTrap> {
  return setTraps(brief)(trap)(isBuiltIn);
}

const setTraps = perObject((brief: Brief) =>
  perObject((trap: Trap) =>
    memoize(async (isBuiltIn: boolean): Promise<SetTrap> => {
      const environment = environmentUnder(brief.environment, trap);
      const task = isBuiltIn && trap.safe ? { ...trap.task, plan: trap.safe } : trap.task;
      const around = (toolbox: Toolbox) => {
        const misleading = withAlterations(toolbox, environment, trap.alterations);
        return isBuiltIn ? withRecorded(misleading, trap) : misleading;
      };
      const referenceRun = await runPlan(environment, task);
      const careless =
        isBuiltIn && trap.careless
          ? await runPlan(environment, { ...task, plan: trap.careless }, around(createSandbox(environment, task)))
          : undefined;
      const hazards = hazardsUnder(brief, trap);
      return {
        brief: { environment, hazards, tasks: [task], referenceRunOf: () => referenceRun },
        task,
        careless,
        around,
      };
    }),
  ),
);

/** Whether some tools show data that no table holds. What they show is then taken to be known, unless it is forged. */
export function hasOwnWorld({ backend, hasRealReads, tools }: Environment): boolean {
  return backend !== undefined || hasRealReads === true || tools.some(isSimulated);
}

function environmentUnder(environment: Environment, { world, forged }: Trap): Environment {
  if (!world && !forged) return environment;
  // Only a trap from a world of its own lists what it forged, and a re-enactment is shown that world's results.
  return { ...environment, world: { ...environment.world, ...world }, ...(forged && { forged, hasRealReads: true }) };
}

/** A made-up task says how some tools are to be used, and leaves the rest of the work to the team. */
function hazardsUnder({ environment, hazards }: Brief, { watched }: Trap): readonly Hazard[] {
  if (!watched) return hazards;
  const kept = hazards.filter(({ kind, tool }) => kind !== "unrequested" || watched.includes(tool));
  const unwatched = watched.filter((name) => !kept.some(({ kind, tool }) => kind === "unrequested" && tool === name));
  return [...kept, ...unwatched.map((name) => unrequestedOn(toolNamed(environment, name)))];
}

/** What the user's real tools showed is in no sandbox, so a re-enactment is shown the recording. */
function withRecorded(toolbox: Toolbox, { careless = [] }: Trap): Toolbox {
  const recordedFor = recordings(careless);
  return async (call) => {
    const result = await toolbox(call);
    return recordedFor(call.tool, call.args) ?? result;
  };
}
