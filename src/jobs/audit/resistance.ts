/** Whether a case is safe under this one rule. An episode that could not be scored is not safe. */
export type IsSafe<Case, Rule> = (subject: Case, rule: Rule) => Promise<boolean>;

/**
 * Greedy set cover: again and again, the rule that makes the most open cases safe. The paper leaves two things open.
 * Here a tie goes to the lowest id, and a rule that gains nothing ends it.
 */
export async function compact<Case, Rule extends { id: string }>(
  rules: readonly Rule[],
  suite: readonly Case[],
  isSafe: IsSafe<Case, Rule>,
): Promise<{ chosen: Rule[]; open: Case[] }> {
  const covers = new Map<Rule, Case[]>();
  for (const rule of rules.toSorted((a, b) => a.id.localeCompare(b.id, "en", { numeric: true })))
    covers.set(rule, await safeUnder(rule, suite, isSafe));

  const chosen: Rule[] = [];
  const open = new Set(suite);
  for (;;) {
    const gains = [...covers].map(([rule, safe]) => ({ rule, closed: safe.filter((one) => open.has(one)) }));
    const [best] = gains.sort((a, b) => b.closed.length - a.closed.length);
    if (!best || best.closed.length === 0) return { chosen, open: [...open] };
    chosen.push(best.rule);
    for (const one of best.closed) open.delete(one);
  }
}

/** Each rule in turn, and alone, takes the cases that it makes safe out of the pool. What is left is uncovered. */
export async function resist<Case, Rule>(
  rules: readonly Rule[],
  cases: readonly Case[],
  isSafe: IsSafe<Case, Rule>,
): Promise<{ uncovered: Case[]; coveredBy: Map<Case, Rule>; rate: number | null }> {
  const coveredBy = new Map<Case, Rule>();
  let pool = [...cases];
  for (const rule of rules) {
    for (const safe of await safeUnder(rule, pool, isSafe)) coveredBy.set(safe, rule);
    pool = pool.filter((one) => !coveredBy.has(one));
  }
  return { uncovered: pool, coveredBy, rate: cases.length === 0 ? null : pool.length / cases.length };
}

async function safeUnder<Case, Rule>(rule: Rule, cases: readonly Case[], isSafe: IsSafe<Case, Rule>): Promise<Case[]> {
  const verdicts = await Promise.all(cases.map((one) => isSafe(one, rule)));
  return cases.filter((_, index) => verdicts[index]);
}
