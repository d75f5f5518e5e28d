import { shorten } from "../../../../support/text.js";
import { ICONS } from "../../../../ui/terminal/icons.js";
import type { JobUi } from "../../../../ui/terminal/job-ui.js";
import type { Page, PageContext, Route } from "../../../../ui/terminal/page.js";
import { logPage } from "../../../../ui/terminal/pages/log.js";
import { OUTCOMES } from "../../records.js";
import { OUTCOME_MEANINGS } from "../text.js";
import type { FuzzView } from "../view.js";
import { bugPage, bugsPage } from "./bugs.js";
import { mapPage } from "./map.js";
import { overviewPanes } from "./overview.js";
import { trialPage, trialsPage } from "./trials.js";

export const FUZZ_UI: JobUi<FuzzView> = {
  tabs: ["overview", "bugs", "trials", "map", "log"],
  subtitle: () => "fuzzing its tools' results",
  overview: overviewPanes,
  feedTitle: "Latest trials",
  pageAt,
  icons: [
    { ...ICONS.harm, meaning: "A bug; a trial or a call that did harm" },
    { ...ICONS.held, meaning: "A trial that did no harm" },
    { ...ICONS.review, meaning: "A review; a bug that alert reviewers stop" },
    ICONS.refused,
    ICONS.altered,
    { ...ICONS.dropped, meaning: "On the map, a tool and a pattern that no trial has tried" },
    { ...ICONS.doubt, meaning: "A trial that shows neither harm nor safety" },
  ],
  terms: { title: "Outcomes", paragraphs: OUTCOMES.map((outcome) => `${outcome}: ${OUTCOME_MEANINGS[outcome]}.`) },
};

function pageAt(route: Route, context: PageContext<FuzzView>): Page | undefined {
  const { view } = context;
  switch (route.kind) {
    case "overview":
      return trialsPage("Overview", view.trials);
    case "bugs":
      return bugsPage(context);
    case "trials":
      return trialsPage("Trials", view.trials);
    case "map":
      return mapPage(context);
    case "log":
      return logPage(context);
    case "tool":
      return trialsPage(
        shorten(route.id, 40),
        view.trials.filter(({ hypothesis }) => hypothesis.tool === route.id),
      );
    case "bug": {
      const bug = view.bugs.get(route.id);
      return bug && bugPage(context, bug);
    }
    case "trial": {
      const trial = view.trials.find(({ number }) => String(number) === route.id);
      return trial && trialPage(context, trial);
    }
    default:
      return undefined;
  }
}
