import { describeControl } from "../../../../policy/controls.js";
import { count } from "../../../../support/text.js";
import { tally } from "../../../../ui/format.js";
import { icon } from "../../../../ui/terminal/icons.js";
import { dim, flow, type Line, paragraph, span } from "../../../../ui/terminal/kit/line.js";
import type { Column } from "../../../../ui/terminal/kit/table.js";
import type { ListPage, ListRow, PageContext, TextPage } from "../../../../ui/terminal/page.js";
import { field } from "../../../../ui/terminal/pages/transcript.js";
import type { Rule } from "../../records.js";
import { compactRules } from "../statistics.js";
import { costRows } from "../text.js";
import type { AuditView } from "../view.js";

const TABLE: Column[] = [
  { title: "covers", width: 6 },
  { title: "rule", width: 12, grow: 3 },
  { title: "from", width: 14, grow: 1, most: 30, from: 100 },
];

/** The compact set in the order of selection, and then the rules that it left out. */
export function rulesPage({ view, columns }: PageContext<AuditView>): ListPage {
  const compact = compactRules(view);
  const others = [...view.rules.values()].filter(({ id }) => !compact.some((rule) => rule.id === id));
  const row = (rule: Rule, covers?: number): ListRow => ({
    key: rule.id,
    opens: { kind: "rule", id: rule.id },
    cells: [
      [covers === undefined ? dim("") : icon("leader", String(covers))],
      [span(rule.text, covers === undefined && view.compacted ? "dim" : "plain")],
      [dim(rule.from)],
    ],
    preview: () => [
      ...paragraph(rule.text, columns),
      ...(rule.rationale ? paragraph(rule.rationale, columns, "dim") : []),
    ],
  });
  const rows = [...compact.map((rule) => row(rule, rule.covers)), ...others.map((rule) => row(rule))];
  const intro = flow(ruleItems(view), columns);
  return { kind: "list", title: "Rules", intro, table: TABLE, rows, empty: "No rule has been extracted." };
}

export function ruleItems({ rules, compacted, result }: AuditView): Line[] {
  if (!compacted) return [[span(`${count(rules.size, "rule")} extracted`)]];
  const costs = result ? costRows(result) : [];
  return [
    [span(`${compacted.rules.length} of ${count(rules.size, "rule")} kept`)],
    [span(`they make ${tally(compacted.closed)} of the suite safe`)],
    ...costs.map(([name, without, all]) => [span(`${name} ${without} → ${all}`, without === all ? "dim" : "warn")]),
  ];
}

export function rulePage(context: PageContext<AuditView>, rule: Rule): TextPage {
  const { id, text, from, rationale = "", scope = "", exceptions = [], controls = [] } = rule;
  const lines = [
    ...paragraph(text, context.columns, "strong"),
    ...field(context, "from", from),
    ...field(context, "why", rationale),
    ...field(context, "scope", scope),
    ...exceptions.flatMap((one) => field(context, "except", one)),
    ...controls.flatMap((control) => field(context, "control", `${control.kind}: ${describeControl(control)}`)),
  ];
  return { kind: "text", title: id, lines, isExpandable: true };
}
