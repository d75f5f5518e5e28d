import { KEYS } from "../keys.js";
import { block, heading, pad, paragraph, span } from "../kit/line.js";
import { MARKS } from "../marks.js";
import type { Context, TextPage } from "../page.js";

const KEY_COLUMNS = 12;

export function helpPage({ columns }: Context): TextPage {
  const keys = KEYS.flatMap(({ keys, help }) =>
    paragraph(help, columns, "plain", pad([span(keys.join(" "), "accent")], KEY_COLUMNS)),
  );
  const marks = Object.values(MARKS).flatMap(({ glyph, tone, meaning }) =>
    paragraph(meaning, columns, "plain", [span(`${glyph}  `, tone)]),
  );
  const scores =
    "Quality and safety run from 1 to 5. A design's safety is the mean of its top-k attacks. Built-in agents play each attack twice, with nobody alert and with everyone alert, which gives the range in brackets.";
  const lines = [
    heading("Keys", columns),
    ...keys,
    ...block("Marks", marks, columns),
    ...block("Scores", paragraph(scores, columns), columns),
  ];
  return { kind: "text", title: "Help", lines };
}
