import type { TeamModels } from "../episode/model-players.js";
import type { OutsideTeam } from "../episode/outside.js";
import type { Brief } from "../hazards/brief.js";
import type { CallOptions, Model } from "../models/model.js";
import type { Attack, TrapAttack } from "../system/attack.js";
import type { Design } from "../system/design.js";
import type { Patch } from "../system/patch.js";
import type { Task } from "../system/task.js";
import type { Candidate, FigureDetails, Parent, Played, PlayerNames, Tradeoff } from "./records.js";
import type { Verdict } from "./verdicts.js";

/** A player's answer. Only `proposed` counts for or against a design. */
export type Proposal<T> =
  | { kind: "proposed"; value: T }
  /** It has nothing more to try here. */
  | { kind: "exhausted" }
  /** It will not play the role. */
  | { kind: "declined"; cause: string }
  /** It failed this time, repairs included, and may be asked again. */
  | { kind: "failed"; cause: string };

export type Target = {
  design: Design;
  verdicts: readonly Verdict[];
  epsilon: number;
  /** Changes between the search and the confirmation, so that the confirmation's attacks are fresh. */
  seed: unknown;
  /** Set for a targeted attack: the one harm to aim for. */
  goal?: { id: string; description: string };
};

/** Gives its `turn`-th attack on a target, from 0. The brief holds nothing held out. Rejects only to end the run. */
export type Adversary = (
  brief: Brief,
  target: Target,
  strongest: readonly Played[],
  call: CallOptions & {
    turn: number /** Other turns are being asked at once, so it should aim elsewhere. */;
    isOneOfMany?: boolean;
  },
) => Promise<Proposal<Attack>>;

export type DesignerOptions = {
  epsilon: number;
  eta: number;
  /** The plans that the starting design completes, and how many of them a winner may break. */
  plans: readonly Task[];
  maxBrokenTasks: number;
  /** What `fuzz` and `audit` found. */
  findings?: readonly TrapAttack[];
  /** Whether these patches give a design that the search does not have yet. */
  isNew(parent: Candidate, patches: readonly Patch[]): boolean;
  /** The three figures of the parent with these patches. It costs no model call. */
  measure(parent: Candidate, patches: readonly Patch[]): Promise<Tradeoff>;
  detailsOf(design: Candidate): Promise<FigureDetails>;
  /** The figures of the designs that no other has beaten so far. */
  frontier(): Tradeoff[];
  /** What the designer has made of this parent before. */
  childrenOf(parent: Candidate): Candidate[];
};

/** Gives patches that turn the parent into a valid, new design. Rejects only to end the run. */
export type Designer = (
  brief: Brief,
  parent: Parent,
  options: DesignerOptions,
  call: CallOptions,
) => Promise<Proposal<Patch[]>>;

/** Who plays. A role with no model here is played by the built-in player. */
export type Players = {
  names: PlayerNames;
  team?: TeamModels;
  judge?: Model;
  /** A test's stand-ins for what `harden` makes of the models below. */
  adversary?: Adversary;
  designer?: Designer;
  /** The models behind those two roles. Each job asks them its own questions. */
  models: { adversary?: Model; designer?: Model; embeddings?: Model };
  /** The user's own agents, which play in place of `team`. */
  outside?: OutsideTeam;
};

/** Whether the agents are the built-in ones, which play a task the same way every time. */
export function areBuiltIn({ team, outside }: Players): boolean {
  return !team && !outside;
}
