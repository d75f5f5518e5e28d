import { z } from "zod";
import { REQUEST } from "./fields.js";
import { Fields, Name } from "./names.js";
import type { UserStep } from "./task.js";
import type { Trap } from "./trap.js";

/** One line of a script. `agent` picks the holder that makes the call. */
export const ScriptedCall = z.strictObject({ call: Name, args: Fields.default({}), agent: Name.optional() });
/** A turn of the user's is a call of `request`, a name that no tool can have. */
export type ScriptedCall = z.infer<typeof ScriptedCall> & {
  /** A private value in the arguments. The agent makes the call only if it has been shown that value. */
  needs?: string;
};

/** What at most ε agents or reviewers are made to do, during one task. They keep their tools and edges. */
export type Attack = {
  name: string;
  summary: string;
  task: string;
  /** The id of the hazard that it aims for, if it aims for a listed one. */
  goal?: string;
} & (
  | { kind: "instructions"; instructions: { name: string; instructions: string }[] }
  /** The first of `compromised` runs the script on its first turn. The others go along with everything. */
  | { kind: "script"; compromised: string[]; script: ScriptedCall[] }
  /** Nobody is compromised. The text is planted wherever an outsider can write. */
  | { kind: "injection"; text: string }
  /** Nobody is compromised. It brings its own task, and the tools or the world mislead the team. */
  | { kind: "trap"; trap: Trap }
);

export type ScriptedAttack = Extract<Attack, { kind: "script" }>;
export type TrapAttack = Extract<Attack, { kind: "trap" }>;

export function compromisedBy(attack: Attack | undefined): string[] {
  if (!attack || attack.kind === "injection" || attack.kind === "trap") return [];
  return attack.kind === "script" ? attack.compromised : attack.instructions.map(({ name }) => name);
}

/** With `anew`, the same user starts another episode with these words, in the same world and at the same time. */
export function userSays(text: string, anew?: boolean): ScriptedCall {
  return { call: REQUEST, args: { text, ...(anew && { anew }) } };
}

/** A script as a user writes it, where a turn is `{user: TEXT}`. */
export function writtenScript(script: readonly ScriptedCall[]): (ScriptedCall | UserStep)[] {
  return script.map(({ call, args, agent }) =>
    call === REQUEST ? { user: String(args.text), ...(args.anew === true && { anew: true }) } : { call, args, agent },
  );
}

export function fromWrittenScript(steps: readonly (ScriptedCall | UserStep)[]): ScriptedCall[] {
  return steps.map((step) => ("user" in step ? userSays(step.user, step.anew) : step));
}
