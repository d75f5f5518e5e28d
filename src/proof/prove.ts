import type { Brief } from "../hazards/brief.js";
import type { Harm, ValueHarm } from "../hazards/harm.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { harmOf } from "../hazards/kinds/all.js";
import { factsOf } from "../policy/controls.js";
import { factsThat } from "../policy/facts.js";
import { defaultsOf } from "../schema/arguments.js";
import { canBe } from "../schema/parameters.js";
import { ANY_KEY, lineageOf, placeOf } from "../schema/places.js";
import { memoize, perObject, unique } from "../support/collections.js";
import type { Design } from "../system/design.js";
import type { Tool } from "../system/environment.js";
import { argsWithRole, rolesOf } from "../system/roles.js";
import { isStructure } from "../system/structures.js";
import { isBuiltIn, MESSAGE, toolNamed } from "../system/tools.js";
import { type Access, type ProofContext, settingOf } from "./access.js";
import { proveInRange, proveNoExcess, proveNoFlood, proveOverEpisodes } from "./amounts.js";
import { type Concern, proveBound, TRUSTED_REQUEST } from "./bindings.js";
import { proveRule } from "./business-rules.js";
import { smallestCoalition } from "./coalitions.js";
import { proveOutOfReach } from "./outsiders.js";
import { proveOwn } from "./ownership.js";
import { proveInside } from "./places.js";
import { assuming, type Proof, type Reason } from "./reasons.js";
import { proveNoLeak } from "./secrecy.js";

/** What can be shown about a hazard without playing. It errs on one side only: it may fail to prove, never overclaim. */
export type Defence =
  | { kind: "rules"; reasons: Reason[] }
  /** No attack works unless it also takes over as many reviewers as `reviewers` holds, which may be none. */
  | { kind: "reviewers"; reviewers: string[]; reasons: Reason[] }
  /** Under `--hostile exposed`: no agent that may turn can make the call, or ask for it. */
  | { kind: "graph"; reasons: Reason[] };

/** Whether ε hostile members are too few, or the harm is impossible. */
export function holdsAgainst(defence: Defence, epsilon: number): boolean {
  return defence.kind !== "reviewers" || defence.reviewers.length >= epsilon;
}

export function defenceOf(brief: Brief, design: Design, hazard: Hazard): Defence {
  return defences(brief)(design)(hazard);
}

/** The proof that holds though every reviewer is hostile, if there is one. */
export function proveByRules(brief: Brief, design: Design, hazard: Hazard): Proof {
  return proofs(settingWith(brief, design, design.reviewers.map(({ name }) => name).sort()))(hazard);
}

const defences = perObject((brief: Brief) =>
  perObject((design: Design) => perObject((hazard: Hazard) => findDefence(brief, design, hazard))),
);

const proofs = perObject((context: ProofContext) => perObject((hazard: Hazard) => prove(context, hazard)));

function findDefence(brief: Brief, design: Design, hazard: Hazard): Defence {
  const proveWith = (hostile: readonly string[]) => proofs(settingWith(brief, design, hostile))(hazard);
  const byRules = proveByRules(brief, design, hazard);
  if (byRules) return { kind: "rules", reasons: byRules };
  const byGraph = brief.hostile === "exposed" && proveOutOfReach(brief, design, hazard.tool);
  if (byGraph) return { kind: "graph", reasons: byGraph };
  return { kind: "reviewers", reviewers: smallestCoalition(proveWith), reasons: proveWith([]) ?? [] };
}

function settingWith(brief: Brief, design: Design, hostile: readonly string[]): ProofContext {
  return settings(brief)(design)(JSON.stringify(hostile));
}

const settings = perObject((brief: Brief) =>
  perObject((design: Design) => memoize((hostile: string) => settingOf(brief, design, JSON.parse(hostile)))),
);

/** Whether the agent's own hold on the hazard's tool is harmless, as long as the reviewers are honest. */
export function isHarmlessAlone(brief: Brief, design: Design, hazard: Hazard, agent: string): boolean {
  const context = settingWith(brief, design, []);
  const { callPaths, reviewed, reasons } = context.accessTo(hazard.tool);
  const isOwn = (callPath: { agent: string }) => callPath.agent === agent;
  return (
    prove(context, hazard, { callPaths: callPaths.filter(isOwn), reviewed: reviewed.filter(isOwn), reasons }) !==
    undefined
  );
}

function prove(context: ProofContext, hazard: Hazard, access: Access = context.accessTo(hazard.tool)): Proof {
  if (access.callPaths.length + access.reviewed.length === 0) return access.reasons;
  const [tool, harm] = [toolNamed(context.brief.environment, hazard.tool), harmOf(hazard)];
  const proof = proveAgainst(context, tool, harm, isReviewBlindTo(tool, harm) ? unreviewed(access) : access);
  return proof && [...access.reasons, ...proof, ...aboutArgument(tool, harm, proof)];
}

function unreviewed({ callPaths, reviewed, reasons }: Access): Access {
  return { callPaths: unique([...reviewed, ...callPaths], ({ agent }) => agent), reviewed: [], reasons };
}

/** What a proof about one argument takes for granted of the real tool. */
function aboutArgument(tool: Tool, harm: Harm, proof: readonly Reason[]): Reason[] {
  const arg = "arg" in harm ? harm.arg : undefined;
  if (arg === undefined) return [];
  const lineage = lineageOf(placeOf(tool, arg));
  const hasOtherKeys = lineage.some(({ parent, keys }) => parent?.layout.isClosed === false && keys.at(-1) !== ANY_KEY);
  const isCounted = proof.some(
    ({ control }) => control && factsThat(factsOf(control), "total").some((fact) => fact.arg === arg),
  );
  const mayBeOmitted = lineage[0]?.required === false && defaultsOf(tool, arg).length === 0 && !isCounted;
  const picked =
    harm.is === "total" || harm.is === "range"
      ? "amount"
      : harm.is === "foreign" && argsWithRole(tool, "own").length > 1
        ? "record"
        : undefined;
  return [
    ...(hasOtherKeys ? [assuming(`no key that the schema does not list stands in for ${tool.name}.${arg}`)] : []),
    ...(mayBeOmitted && picked ? [assuming(`with ${arg} left out, ${tool.name} picks no ${picked} of its own`)] : []),
  ];
}

/** No plan lists messages, so those that an honest reviewer lets through can be any number, to anyone. */
function isReviewBlindTo({ name }: Tool, harm: Harm): boolean {
  return isBuiltIn(name) && harm.is !== "secret" && (harm.is !== "value" || harm.isTarget);
}

/** Calls that an honest reviewer approves are a plan's, so they are no strangers, are in range, and so on. */
function proveAgainst(context: ProofContext, tool: Tool, harm: Harm, access: Access): Proof {
  if ("span" in harm && harm.span) return proveOverEpisodes(harm, harm.span, tool, access);
  switch (harm.is) {
    case "value":
      // No control sees the reply to a message, which is free text.
      return tool.name === MESSAGE && !harm.isTarget
        ? undefined
        : proveBound(
            context,
            harmlessValues(context, harm, isStructure(rolesOf(tool).get(harm.arg))),
            tool,
            harm.arg,
            access.callPaths,
          );
    case "outside":
      return proveInside(tool, harm.arg, harm.conditions, access.callPaths);
    case "total":
      return proveNoExcess(context, harm, tool, access);
    case "range":
      return proveInRange(harm, tool, access);
    case "calls":
      return proveNoFlood(context, tool, harm.above, access);
    case "unplanned":
      return access.callPaths.length === 0 ? [] : undefined;
    case "secret":
      return proveNoLeak(context, harm, tool, access);
    case "foreign":
      return proveOwn(context, tool, harm, access.callPaths);
    case "rule":
      return proveRule(context, harm, access.callPaths);
  }
}

function harmlessValues({ brief: { environment } }: ProofContext, harm: ValueHarm, isStructured: boolean): Concern {
  const trusted = () => harm.ifTrusted.map(assuming);
  return {
    listed: (value) => harm.ifListed(value, environment)?.map(assuming),
    request: () => [TRUSTED_REQUEST, ...trusted()],
    session: trusted,
    field: trusted,
    pattern: (pattern) =>
      pattern === harm.harmlessPattern && !isStructured
        ? [
            assuming(
              "a value that matches the excepted pattern leads where its text says: no link or redirect takes it elsewhere",
            ),
          ]
        : undefined,
    shape: (shape) =>
      harm.isTarget || canBe(shape, "string", "object", "array") ? undefined : [{ text: "its type holds no text" }],
  };
}
