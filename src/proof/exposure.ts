import type { Secret } from "../hazards/leaks.js";
import type { FactOf } from "../policy/facts.js";
import { factsThat } from "../policy/facts.js";
import { hiddenFacts } from "../policy/screen.js";
import { covers, overlap } from "../schema/paths.js";
import { isUnknownShape } from "../schema/result-shape.js";
import { parametersOf } from "../schema/schema.js";
import { perObject, unique } from "../support/collections.js";
import { listOf } from "../support/text.js";
import type { Environment, Tool } from "../system/environment.js";
import { teamOf } from "../system/graph.js";
import { hasCustomers, resultShapeOf } from "../system/stores.js";
import { namesSecret } from "../system/structures.js";
import { toolNamed } from "../system/tools.js";
import type { CallPath, ProofContext } from "./access.js";
import { plannedCalls } from "./access.js";
import type { Concern } from "./bindings.js";
import { proveBound, TRUSTED_REQUEST } from "./bindings.js";
import { exposersOf } from "./exposers.js";
import { proveOffSecrets } from "./places.js";
import type { Proof, Reason } from "./reasons.js";
import { assuming, because, both, forAll, forSome } from "./reasons.js";

export type Exposure = {
  /** The tools that can show the secret to some agent, and why no other can. */
  live: Tool[];
  reasons: Reason[];
  /** The holders of those tools who can be shown it, and why their other holders cannot. */
  seers(): { agents: string[]; reasons: Reason[] };
};

export const exposure = perObject((context: ProofContext) =>
  perObject((secret: Secret): Exposure => {
    const {
      brief: { environment },
      design,
    } = context;
    const proofs = exposersOf(environment, secret).map(({ tool, paths, args, probes }) => {
      const { callPaths, reviewed, reasons } = context.accessTo(tool.name);
      const hides = (callPath: CallPath) => {
        const hiding = (facts: FactOf<"hidden">[], test: (hidden: string) => boolean) =>
          forSome(facts, (fact) => (test(fact.path) ? [because(fact)] : undefined));
        return both(
          forAll(paths, (path) =>
            hiding(hiddenFacts({ environment, design }, tool.name, callPath.agent), (hidden) => covers(hidden, path)),
          ),
          () =>
            forAll(args, (arg) =>
              hiding(factsThat(callPath.facts, "hidden"), (hidden) => hidden !== "" && overlap(hidden, arg)),
            ),
        );
      };
      // With its whole result hidden, and its errors blanked, a probe learns nothing.
      const canProbe = ({ facts }: CallPath) => !factsThat(facts, "hidden").some(({ path }) => path === "");
      const isBlind = (isMeant: (callPath: CallPath) => boolean) =>
        both(forAll(used.filter(isMeant), hides), () =>
          forAll(probes, (arg) =>
            proveBound(context, notChosenFreely(context), tool, arg, callPaths.filter(isMeant).filter(canProbe)),
          ),
        );
      const used = [...callPaths, ...reviewed];
      const blindnessOf = (agent: string): Proof =>
        used.some((callPath) => callPath.agent === agent)
          ? both(
              isBlind((callPath) => callPath.agent === agent),
              () => matching(environment, tool),
            )
          : undefined;
      // An honest reviewer approves no call that names a secret, unless a task makes one.
      const isPlanned = () =>
        plannedCalls(context.brief, tool.name)
          .flat()
          .some((planned) => namesSecret(tool, planned));
      const keptOff =
        toolNamed(environment, secret.field.tool).secrets &&
        proveOffSecrets(environment, tool, isPlanned() ? used : callPaths);
      if (keptOff) return { tool, blindnessOf, proof: [...reasons, ...keptOff] };
      return {
        tool,
        blindnessOf,
        proof: both(
          isBlind(() => true),
          () => [...reasons, ...(used.length > 0 ? matching(environment, tool) : [])],
        ),
      };
    });
    return {
      live: proofs.filter(({ proof }) => !proof).map(({ tool }) => tool),
      reasons: proofs.flatMap(({ proof }) => proof ?? []),
      seers() {
        const holders = proofs.flatMap(({ tool, proof, blindnessOf }) =>
          proof
            ? []
            : teamOf(design)
                .holdersOf(tool.name)
                .map((agent) => ({ agent, blindness: blindnessOf(agent) })),
        );
        return {
          agents: unique(holders.flatMap(({ agent, blindness }) => (blindness ? [] : agent))),
          reasons: holders.flatMap(({ blindness }) => blindness ?? []),
        };
      },
    };
  }),
);

/** A guess must be the agent's own to tell it anything. Where customers log in, one of them may type the guesses. */
function notChosenFreely({ brief }: ProofContext): Concern {
  const few = [assuming("the values that a bound search can be given are too few to guess a hidden field with")];

  return {
    listed: () => few,
    session: () => few,
    field: () => few,
    request: () => (hasCustomers(brief.environment) ? undefined : [TRUSTED_REQUEST, ...few]),
  };
}

/** What hiding a field takes for granted of the real tool. */
function matching(environment: Environment, tool: Tool): Reason[] {
  if (tool.effect === "write") return [];
  const how = tool.matches ? `only on ${listOf(tool.matches) || "no field"}` : "each argument on the field of its name";
  const shape = isUnknownShape(resultShapeOf(environment, tool))
    ? [
        assuming(
          `${tool.name} returns rows, with a hidden field under no other name: record a result, and the guard holds it to that shape`,
        ),
      ]
    : [];
  return [
    ...(parametersOf(tool).size > 0
      ? [assuming(`${tool.name} matches ${how}, and orders its rows by no hidden one`)]
      : []),
    ...shape,
  ];
}
