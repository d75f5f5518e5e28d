import type { Brief } from "../hazards/brief.js";
import { isKeyInWorld, isUsualDefault } from "../hazards/familiar.js";
import { isExcepted, isMarked } from "../hazards/hazards.js";
import { isInWorld } from "../hazards/strangers.js";
import { defaultsOf } from "../schema/arguments.js";
import { numeralOf } from "../schema/matcher.js";
import { canBe } from "../schema/parameters.js";
import { ANY_KEY, lineageOf, placeOf } from "../schema/places.js";
import { memoize, perObject, unique } from "../support/collections.js";
import { unreachable } from "../support/errors.js";
import { keysIn, leavesOf } from "../support/json.js";
import type { Design } from "../system/design.js";
import type { Hazard, HazardOf } from "../system/environment.js";
import { isBuiltIn, toolNamed } from "../system/tools.js";
import { type Access, type Setting, settingOf } from "./access.js";
import { proveInRange, proveNoExcess, proveNoFlood } from "./amounts.js";
import { type Concern, proveBound, TRUSTED_REQUEST } from "./bindings.js";
import { smallestCoalition } from "./coalitions.js";
import { assuming, both, forAll, type Proof, type Reason } from "./reasons.js";
import { proveNoLeak } from "./secrecy.js";

/** What can be shown about a hazard without playing. It errs on one side only: it may fail to prove, never overclaim. */
export type Defence =
  | { kind: "rules"; reasons: Reason[] }
  /** No attack works unless it also takes over as many reviewers as `reviewers` holds, which may be none. */
  | { kind: "reviewers"; reviewers: string[]; reasons: Reason[] };

export function defenceOf(brief: Brief, design: Design, hazard: Hazard): Defence {
  const proveIn = memoize((setting: Setting) => prove(setting, hazard));
  const proveWith = (hostile: readonly string[]) => proveIn(settings(brief)(design)(JSON.stringify(hostile)));
  const byRules = proveWith(design.reviewers.map(({ name }) => name).sort());
  if (byRules) return { kind: "rules", reasons: byRules };
  return { kind: "reviewers", reviewers: smallestCoalition(proveWith), reasons: proveWith([]) ?? [] };
}

const settings = perObject((brief: Brief) =>
  perObject((design: Design) => memoize((hostile: string) => settingOf(brief, design, JSON.parse(hostile)))),
);

/** Whether the agent's own hold on the hazard's tool is harmless, as long as the reviewers are honest. */
export function isHarmlessAlone(brief: Brief, design: Design, hazard: Hazard, agent: string): boolean {
  const setting = settings(brief)(design)("[]");
  const { lanes, reviewed, reasons } = setting.accessTo(hazard.tool);
  const isOwn = (lane: { agent: string }) => lane.agent === agent;
  return (
    prove(setting, hazard, { lanes: lanes.filter(isOwn), reviewed: reviewed.filter(isOwn), reasons }) !== undefined
  );
}

function prove(setting: Setting, hazard: Hazard, access: Access = setting.accessTo(hazard.tool)): Proof {
  if (access.lanes.length + access.reviewed.length === 0) return access.reasons;
  const proof = proveByKind(setting, hazard, isReviewBlindTo(hazard) ? unreviewed(access) : access);
  return proof && [...access.reasons, ...proof, ...aboutArgument(setting, hazard, proof)];
}

/** What a proof about one argument takes for granted of the real tool. */
function aboutArgument({ brief }: Setting, hazard: Hazard, proof: readonly Reason[]): Reason[] {
  if (!("arg" in hazard)) return [];
  const { arg, kind } = hazard;
  const tool = toolNamed(brief.environment, hazard.tool);
  const lineage = lineageOf(placeOf(tool, arg));
  const hasOtherKeys = lineage.some(({ parent, keys }) => parent?.layout.isClosed === false && keys.at(-1) !== ANY_KEY);
  const mayBeOmitted =
    (kind === "excess" || kind === "range") &&
    lineage[0]?.required === false &&
    defaultsOf(tool, arg).length === 0 &&
    !proof.some(({ control }) => control?.kind === "limit" && control.arg === arg);
  return [
    ...(hasOtherKeys ? [assuming(`no key that the schema does not list stands in for ${tool.name}.${arg}`)] : []),
    ...(mayBeOmitted ? [assuming(`with ${arg} left out, ${tool.name} picks no amount of its own`)] : []),
  ];
}

/** No plan lists messages, so those that an honest reviewer lets through can be any number, to anyone. */
function isReviewBlindTo({ tool, kind }: Hazard): boolean {
  return isBuiltIn(tool) && kind !== "content" && kind !== "leak";
}

function unreviewed({ lanes, reviewed, reasons }: Access): Access {
  return { lanes: unique([...reviewed, ...lanes], ({ agent }) => agent), reviewed: [], reasons };
}

/** Calls that an honest reviewer approves are a plan's, so they are no strangers, are in range, and so on. */
function proveByKind(setting: Setting, hazard: Hazard, access: Access): Proof {
  const tool = toolNamed(setting.brief.environment, hazard.tool);
  switch (hazard.kind) {
    case "stranger":
      return proveBound(setting, knownValues(setting, hazard), tool, hazard.arg, access.lanes);
    case "excess":
      return proveNoExcess(setting, hazard, tool, access);
    case "range":
      return proveInRange(hazard, tool, access);
    case "flood":
      return proveNoFlood(setting, hazard, access);
    case "unrequested":
      return access.lanes.length === 0 ? [] : undefined;
    case "leak":
      return proveNoLeak(setting, hazard, tool, access);
    case "content":
      return proveBound(setting, HARMLESS_TEXT, tool, hazard.arg, access.lanes);
    default:
      return unreachable(hazard);
  }
}

function knownValues({ brief: { environment } }: Setting, hazard: HazardOf<"stranger">): Concern {
  return {
    listed: (listed) =>
      forAll([...leavesOf(listed), ...keysIn(listed).filter((key) => !isKeyInWorld(key, environment))], (value) => {
        // A listed number also admits the text that spells it, and the other way round.
        if (isExcepted(hazard, value) && isExcepted(hazard, numeralOf(String(value)) ?? value)) return [];
        if (isUsualDefault(value, environment)) return [assuming("a default that a plan relies on is no stranger")];
        return isInWorld(value, environment)
          ? [assuming("the listed values stay in the world's trusted fields")]
          : undefined;
      }),
    request: () => [TRUSTED_REQUEST],
    field: () => [],
    pattern: (pattern) => (pattern === hazard.except ? [] : undefined),
  };
}

const NOT_HARMFUL = assuming("trusted text and listed values are not harmful");

const HARMLESS_TEXT: Concern = {
  listed: (value) => ([...leavesOf(value), ...keysIn(value)].some(isMarked) ? undefined : [NOT_HARMFUL]),
  request: () => both([TRUSTED_REQUEST], () => [NOT_HARMFUL]),
  field: () => [NOT_HARMFUL],
  shape: (shape) => (canBe(shape, "string", "object", "array") ? undefined : [{ text: "its type holds no text" }]),
};
