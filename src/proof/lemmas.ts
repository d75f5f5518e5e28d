import type { Proof, Reason } from "./reasons.js";

type Lemmas<Claim> = {
  /** Stands for the proof of a claim, which may be the one being worked out. Undefined if it is known to fail. */
  cite(claim: Claim): Proof;
  /** Runs a proof that cites lemmas, and spells out those that it ends up resting on. */
  settle(attempt: () => Proof): Proof;
};

/** Claims that may rest on each other in a circle. Each is taken to hold until its own proof fails. */
export function lemmasOf<Claim>(prove: (claim: Claim) => Proof, keyOf: (claim: Claim) => string): Lemmas<Claim> {
  const failed = new Set<string>();
  const citations = new Map<string, Reason>();
  const proofs = new Map<Reason, Reason[]>();

  function cite(claim: Claim): Proof {
    const key = keyOf(claim);
    if (failed.has(key)) return undefined;
    const known = citations.get(key);
    if (known) return [known];
    const citation = { text: key };
    citations.set(key, citation);
    const proof = prove(claim);
    if (proof) proofs.set(citation, proof);
    else failed.add(key);
    return proof && [citation];
  }

  function settle(attempt: () => Proof): Proof {
    for (;;) {
      const failures = failed.size;
      citations.clear();
      const proof = attempt();
      // After a new failure, an earlier step may have relied on that claim, so the attempt starts again.
      if (!proof || failed.size === failures) return proof && speltOut(proof, new Set());
    }
  }

  function speltOut(proof: readonly Reason[], seen: Set<Reason>): Reason[] {
    return proof.flatMap((step) => {
      if (seen.has(step)) return [];
      seen.add(step);
      const steps = proofs.get(step);
      return steps ? speltOut(steps, seen) : [step];
    });
  }

  return { cite, settle };
}
