import { paragraph } from "../kit/line.js";
import type { Context, Page, Route } from "../page.js";
import { attacksPage, strongestPage } from "./attacks.js";
import { designPage } from "./design.js";
import { designsPage } from "./designs.js";
import { helpPage } from "./help.js";
import { logPage } from "./log.js";
import { attackPage, episodePage } from "./transcript.js";
import { hazardPage, verdictsPage } from "./verdicts.js";

export function pageAt(route: Route, context: Context): Page {
  // A resumed run tells its story again from the start, so what was open may be missing for a while.
  const note = (text: string): Page => ({ kind: "text", title: "Note", lines: paragraph(text, context.columns) });
  return route.kind === "note" ? note(route.text) : (find(route, context) ?? note("The run has not got this far."));
}

function find(route: Exclude<Route, { kind: "note" }>, context: Context): Page | undefined {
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
      return logPage(context);
    case "help":
      return helpPage(context);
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
    case "episode": {
      const entry = view.episodes.get(route.episode);
      return entry && episodePage(context, entry);
    }
  }
}
