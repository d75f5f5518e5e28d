import { ICONS } from "../../../../ui/terminal/icons.js";
import type { JobUi } from "../../../../ui/terminal/job-ui.js";
import type { Page, PageContext, Route } from "../../../../ui/terminal/page.js";
import { logPage } from "../../../../ui/terminal/pages/log.js";
import { casesOf, isUncovered, nameOf } from "../statistics.js";
import { MEANINGS, UNCOVERED } from "../text.js";
import type { AuditView } from "../view.js";
import { casePage, casesPage } from "./cases.js";
import { gridPage } from "./grid.js";
import { overviewPanes } from "./overview.js";
import { rulePage, rulesPage } from "./rules.js";

export const AUDIT_UI: JobUi<AuditView> = {
  tabs: ["overview", "cases", "grid", "rules", "log"],
  subtitle: () => "auditing its tests",
  overview: overviewPanes,
  feedTitle: "Uncovered cases",
  pageAt,
  icons: [
    { ...ICONS.harm, meaning: "An uncovered case; a call that did harm" },
    { ...ICONS.held, meaning: "A case that a rule makes safe, or that did no harm; a stage that is done" },
    { ...ICONS.leader, meaning: "A rule of the compact set" },
    { ...ICONS.review, meaning: "A call that was reviewed" },
    ICONS.refused,
    ICONS.altered,
    { ...ICONS.dropped, meaning: "A cell with no case, or with so many that have not met the rules yet" },
    { ...ICONS.doubt, meaning: "A case whose episode has no score. It never counts as safe" },
  ],
  terms: {
    title: "The grid",
    paragraphs: [UNCOVERED, ...Object.entries(MEANINGS).map(([name, meaning]) => `${name}: ${meaning}.`)],
  },
};

function pageAt(route: Route, context: PageContext<AuditView>): Page | undefined {
  const { view } = context;
  switch (route.kind) {
    case "overview": {
      const uncovered = casesOf(view).filter(({ id }) => isUncovered(view.judged.get(id)));
      return casesPage(context, "Overview", uncovered, view.judged.size > 0 ? "None." : "No case has met the rules.");
    }
    case "cases": {
      const others = [...view.cases.values()].filter(({ generator }) => generator !== "enumerate");
      return casesPage(context, "Cases", [...others, ...casesOf(view)], "No case has been generated.");
    }
    case "grid":
      return gridPage(context);
    case "rules":
      return rulesPage(context);
    case "log":
      return logPage(context);
    case "cell": {
      const cases = casesOf(view).filter(({ pattern }) => nameOf(pattern.cell) === route.id);
      return casesPage(context, route.id, cases, "This cell has no case.");
    }
    case "case": {
      const one = view.cases.get(route.id);
      return one && casePage(context, one);
    }
    case "rule": {
      const rule = view.rules.get(route.id);
      return rule && rulePage(context, rule);
    }
    default:
      return undefined;
  }
}
