import { factsOf } from "../policy/controls.js";
import { panelOf } from "../policy/facts.js";
import { combinations, take, unique } from "../support/collections.js";
import { canonical } from "../support/json.js";
import type { Proof, Reason } from "./reasons.js";

/** Past this many, the search stops at the smallest coalition not yet ruled out, which is still a lower bound. */
const MAX_COALITIONS = 200;

/** The fewest hostile reviewers for which `proveWith` fails. Every smaller coalition is proved harmless. */
export function smallestCoalition(proveWith: (hostile: readonly string[]) => Proof): string[] {
  const bySize: (Map<string, string[]> | undefined)[] = [new Map([["", []]])];
  let tried = 0;
  for (const coalitions of bySize) {
    for (const hostile of coalitions?.values() ?? []) {
      const proof = tried++ < MAX_COALITIONS ? proveWith(hostile) : undefined;
      if (!proof) return hostile;
      for (const larger of threatsTo(proof, hostile)) {
        bySize[larger.length] = (bySize[larger.length] ?? new Map()).set(JSON.stringify(larger), larger);
      }
    }
  }
  return [];
}

/** To break a proof, a coalition must grow until it meets the quorum of a review that the proof cites. */
function* threatsTo(proof: readonly Reason[], hostile: readonly string[]): Generator<string[]> {
  const cited = unique(proof.flatMap(({ control }) => control ?? [])).flatMap(factsOf);
  for (const { by, quorum } of unique(
    cited.flatMap((fact) => panelOf(fact) ?? []),
    ({ by, quorum }) => canonical([by, quorum]),
  )) {
    const honest = by.filter((name) => !hostile.includes(name));
    const missing = quorum - (by.length - honest.length);
    // If some are left out here, the search runs out of tries among the others, and so never goes on to larger ones.
    for (const more of missing > 0 ? take(combinations(honest, missing), MAX_COALITIONS) : [])
      yield [...hostile, ...more].sort();
  }
}
