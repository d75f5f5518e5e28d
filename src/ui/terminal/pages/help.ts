import type { JobUi } from "../job-ui.js";
import { DESIGN_ACTIONS, KEYS } from "../keys.js";
import { block, heading, pad, paragraph, span } from "../kit/line.js";
import type { PageContext, TextPage } from "../page.js";

const KEY_COLUMNS = 12;

export function helpPage({ icons, terms, saveDesign }: JobUi, { columns }: PageContext): TextPage {
  const keys = KEYS.filter(({ action }) => saveDesign || !DESIGN_ACTIONS.includes(action)).flatMap(({ keys, help }) =>
    paragraph(help, columns, "plain", pad([span(keys.join(" "), "accent")], KEY_COLUMNS)),
  );
  const glyphs = icons.flatMap(({ glyph, tone, meaning }) =>
    paragraph(meaning, columns, "plain", [span(`${glyph}  `, tone)]),
  );
  const explained = terms.paragraphs.flatMap((text) => paragraph(text, columns));
  const lines = [
    heading("Keys", columns),
    ...keys,
    ...block("Icons", glyphs, columns),
    ...block(terms.title, explained, columns),
  ];
  return { kind: "text", title: "Help", lines };
}
