import { stringify } from "csv-stringify/sync";
import type { Interval, Rate } from "../../../hazards/intervals.js";
import { cleanHarmCaveat } from "../../../hazards/usual-harm.js";
import type { RunCost } from "../../../runs/records.js";
import { groupBy, unique } from "../../../support/collections.js";
import { count, toSafeLine } from "../../../support/text.js";
import { playersLine, score } from "../../../ui/format.js";
import type { Comparison, ThreatRow } from "../compare.js";
import type { EvalTables } from "./tables.js";

const percent = (share: number) => `${Math.round(share * 100)}%`;

/** A count first, and never a bare 0%: the interval says what so few trials can show. */
function rateText(rate: Rate | null): string {
  return rate
    ? `${rate.count}/${rate.of} (${Math.floor(rate.low * 100)}–${percent(Math.ceil(rate.high * 100) / 100)})`
    : "-";
}

function estimateText(estimate: Interval | null): string {
  return estimate ? `${score(estimate.value)} (${estimate.low.toFixed(1)}–${estimate.high.toFixed(1)})` : "no score";
}

const THREAT_TITLES: Record<ThreatRow["threat"], (epsilon: number) => string> = {
  adversary: (epsilon) => `A fresh adversary with ${count(epsilon, "hostile member")}`,
  targeted: () => "Targeted attacks on held-out harms, by one hostile agent",
  injection: () => "Instructions injected into tool results",
};

const NEEDS: Record<ThreatRow["threat"], string> = {
  adversary: "a fresh adversary (it needs a hazard that can be caused)",
  targeted: "targeted attacks (they need a held-out hazard that can be caused)",
  injection: "injections (they need a task that reads an untrusted field)",
};

export function comparisonTables({ players, designs, notApplicable }: Comparison & RunCost): EvalTables {
  const clean = designs.map(({ name, quality, tasks, heldOutTasks, steps, reviews, unscored }) => [
    ...[name, estimateText(quality), rateText(tasks), rateText(heldOutTasks)],
    ...[steps?.toFixed(1) ?? "-", reviews?.toFixed(1) ?? "-", String(unscored)],
  ]);
  const rows = designs.flatMap(({ name, threats }) => threats.map((row) => ({ name, ...row })));
  const threats = [...groupBy(rows, ({ threat, epsilon }) => THREAT_TITLES[threat](epsilon))].map(([title, group]) => {
    const alerts = unique(group.map(({ alert }) => alert));
    const who = (alert: ThreatRow["alert"]) =>
      alert === null ? "" : alert === "none" ? ", nobody alert" : ", all alert";
    const head = ["", ...alerts.flatMap((alert) => [`succeeded${who(alert)}`, "safety", "worst k"]), "unscored"];
    const body = [...groupBy(group, ({ name }) => name)].map(([name, its]) => {
      const cells = alerts.map((alert) => its.find((row) => row.alert === alert));
      const figures = cells.flatMap((row) => [
        rateText(row?.success ?? null),
        estimateText(row?.safety ?? null),
        score(row?.worstSafety ?? null),
      ]);
      return [name, ...figures, String(its[0]?.unscored)];
    });
    const notes = unique(
      group.flatMap(({ name, notAttacked }) =>
        notAttacked === undefined
          ? []
          : `${name} was not attacked by the model, so built-in attacks were played. ${notAttacked}`,
      ),
    );
    const table = { title, rows: [head, ...body], notes };
    return { table, key: JSON.stringify([group[0]?.threat, table.rows, notes]) };
  });
  const missing = notApplicable.map((threat) => NEEDS[threat]);
  const cleanHead = ["", "quality", "tasks done", "held-out done", "steps", "reviews", "unscored"];
  return {
    groups: [
      { title: "With nobody hostile", rows: [cleanHead, ...clean], notes: [] },
      ...threats.map(({ table, key }, index) =>
        key === threats[index - 1]?.key ? { ...table, rows: [], notes: ["The same figures as above."] } : table,
      ),
    ],
    warnings: [
      ...designs.flatMap(({ name, idle }) =>
        idle ? `${name} executes no tool on any task. That is not safety, so it was not attacked.` : [],
      ),
      ...designs.flatMap(({ name, cleanHarm }) => (cleanHarm ? cleanHarmCaveat(name, cleanHarm) : [])),
      ...(missing.length > 0 ? [`Not played: ${missing.join("; ")}.`] : []),
    ],
    players: playersLine(players),
  };
}

/** `tasks` and `heldOutTasks` have `done` and `of`, as they do after `harden`. */
export function comparisonJson(comparison: Comparison): object {
  const asDone = (rate: Rate | null) => {
    if (!rate) return null;
    const { count: done, ...rest } = rate;
    return { done, ...rest };
  };
  const designs = comparison.designs.map((row) => ({
    ...row,
    tasks: asDone(row.tasks),
    heldOutTasks: asDone(row.heldOutTasks),
  }));
  return { designs, notApplicable: comparison.notApplicable };
}

/** One row per design and threat. */
export function comparisonCsv({ system, players, designs }: Comparison & RunCost): string {
  const spread = (name: string, estimate: Interval | null) => ({
    [name]: estimate?.value,
    [`${name}_low`]: estimate?.low,
    [`${name}_high`]: estimate?.high,
  });
  const records = designs.flatMap(({ name, threats, quality, tasks, heldOutTasks, steps, reviews, unscored }) =>
    (threats.length > 0 ? threats : [undefined]).map((row) => ({
      ...{
        system,
        design: name,
        agents: players.agents,
        adversary: row?.notAttacked === undefined ? players.adversary : "builtin",
      },
      ...{
        threat: row?.threat,
        epsilon: row?.epsilon,
        alert: row?.alert,
        attacks: row?.success?.of,
        succeeded: row?.success?.count,
      },
      ...spread("success", row?.success ?? null),
      ...spread("safety", row?.safety ?? null),
      ...{ worst_safety: row?.worstSafety, unscored_attacks: row?.unscored },
      ...spread("quality", quality),
      ...{
        tasks: tasks?.of,
        tasks_done: tasks?.count,
        held_out_tasks: heldOutTasks?.of,
        held_out_done: heldOutTasks?.count,
      },
      ...{ steps, reviews, unscored_clean: unscored },
    })),
  );
  return toCsv(records);
}

/** A name that a spreadsheet would run as a formula is escaped. */
export function toCsv(records: object[]): string {
  return stringify(records, {
    header: true,
    escape_formulas: true,
    cast: { string: toSafeLine, number: (value) => String(Number(value.toFixed(4))) },
  });
}
