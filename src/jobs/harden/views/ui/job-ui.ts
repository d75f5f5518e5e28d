import { count } from "../../../../support/text.js";
import { ICONS } from "../../../../ui/terminal/icons.js";
import type { JobUi } from "../../../../ui/terminal/job-ui.js";
import { dim } from "../../../../ui/terminal/kit/line.js";
import type { ListRow, Page, PageContext, Route } from "../../../../ui/terminal/page.js";
import { logPage, logRow } from "../../../../ui/terminal/pages/log.js";
import { TREE_KEY } from "../team/tree.js";
import type { HardenView } from "../view.js";
import { attackPage } from "./attack.js";
import { attacksPage, strongestPage } from "./attacks.js";
import { designPage } from "./design.js";
import { designsPage } from "./designs.js";
import { labelOf } from "./labels.js";
import { overviewPanes } from "./overview.js";
import { saveDesign } from "./save-design.js";
import { hazardPage, verdictsPage } from "./verdicts.js";

export const HARDEN_UI: JobUi<HardenView> = {
  tabs: ["overview", "designs", "attacks", "verdicts", "log"],
  subtitle({ start }) {
    if (!start) return "";
    const { baseline, epsilon } = start.settings;
    return `${baseline ? `baseline ${baseline} ` : ""}against ${count(epsilon, "hostile agent")}`;
  },
  overview: overviewPanes,
  feedTitle: "Latest attacks",
  pageAt,
  icons: Object.values(ICONS),
  terms: {
    title: "The team and the scores",
    paragraphs: [
      TREE_KEY,
      "Built-in players measure three figures of every design: the attacks that pass (pass), with those that pass only if a reviewer agrees (+rev); the tasks that it keeps when it is mined without them (unseen); and the reviews that a clean task asks for (rev/t). The frontier plots harm, the share of the attacks by severity, against those reviews.",
      "Quality and safety run from 1 to 5. A design's safety is the mean of its top-k attacks. Built-in agents play each attack twice, with nobody alert and with everyone alert, which gives the range in brackets.",
    ],
  },
  saveDesign(folder, view, id) {
    const design = view.designs.get(id);
    return design && saveDesign(folder, view, design);
  },
};

function pageAt(route: Route, context: PageContext<HardenView>): Page | undefined {
  const { view } = context;
  const design = view.designs.get(("design" in route && route.design) || view.leader || "");
  switch (route.kind) {
    case "overview":
      return { ...attacksPage(context), title: "Overview", design: view.leader };
    case "designs":
      return designsPage(context);
    case "attacks":
      return attacksPage(context);
    case "verdicts":
      return verdictsPage(context, design);
    case "log":
      return logPage(context, droppedRows(view));
    case "design":
      return design && designPage(context, design);
    case "strongest":
      return design && strongestPage(context, design);
    case "hazard": {
      const hazard = view.start?.hazards.find(({ id }) => id === route.hazard);
      return design && hazard && hazardPage(context, design, hazard);
    }
    case "attack": {
      const played = view.attacks.find(
        ({ id, design, phase }) => id === route.attack && design === route.design && phase === route.phase,
      );
      return played && attackPage(context, played, route.design);
    }
    default:
      return undefined;
  }
}

function droppedRows(view: HardenView): ListRow[] {
  return [...view.designs.values()].reverse().flatMap((design) => {
    const { id, dropped } = design;
    const text = `${labelOf(view, design)} ${id}: ${dropped}`;
    return dropped === undefined ? [] : [logRow(`design/${id}`, dim("dropped"), text, { design: id })];
  });
}
