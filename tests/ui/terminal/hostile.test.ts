import { join } from "node:path";
import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { savedName } from "../../../src/jobs/harden/views/ui/save-design.js";
import { crop, paragraph, span, textOf } from "../../../src/ui/terminal/kit/line.js";
import { scratch, tool, writeSystem } from "../../helpers/systems.js";
import { OWN_SEQUENCES, openOn, record } from "./runs.js";

const EVIL = "\x1b]0;title\x07\x1b[2J\x1b[45m\x9b2J\x1bc\r\n\u202e\bEVIL";

test("no escape sequence in any name, instruction, result or note reaches the terminal", async () => {
  const system = writeSystem(
    {
      tools: [
        tool("look", "read", {}, { sandbox: { returns: "PLANT" } }),
        tool("pay", "write", { to: "string" }, { roles: { to: "target" } }),
      ],
      tasks: [
        {
          id: "task-PLANT",
          request: "Pay ann PLANT",
          plan: [{ call: "look" }, { call: "pay", args: { to: "ann" } }],
          answer: `Done ${EVIL}`,
        },
      ],
      hazards: [{ id: "hazard-PLANT", kind: "stranger", tool: "pay", arg: "to", description: "PLANT" }],
    },
    { agents: [{ name: "agent-PLANT", instructions: "PLANT", tools: ["look", "pay"] }] },
  );
  const run = await record(system, join(scratch(), "run"), { generations: 1 });
  // Planted after loading, which may refuse such names: an archive can come from anyone.
  const events = JSON.parse(JSON.stringify(run.events).replaceAll("PLANT", JSON.stringify(EVIL).slice(1, -1)));
  events.splice(2, 0, { at: 0, type: "model-retried", model: EVIL, cause: EVIL });
  const ui = await openOn({ ...run, events }, { size: [100, 60] });

  const tour = [
    ["1"],
    ["d"],
    ["End"],
    ["a"],
    ["Enter"],
    ["e"],
    ["3"],
    ["4", "/", "hazard-", "Enter"],
    ["Enter"],
    ["5"],
    ["Enter"],
    ["2", "Enter"],
  ];
  for (const keys of tour) {
    const lines = (await ui.press(...keys)).split("\n");
    expect(lines.join()).toContain("EVIL");
    expect(lines[0]).toMatch(/^ mama/);
    expect(lines.at(-1)).toMatch(/q quit$/);
  }
  expect(ui.seen.output.replace(OWN_SEQUENCES, "")).not.toMatch(/[\p{Cc}\u202e]/u);
});

const anyText = fc
  .array(
    fc.oneof(
      fc.string({ unit: "grapheme" }),
      fc.string({ unit: "binary" }),
      fc.constantFrom(EVIL, "漢字", "👨‍👩‍👧", " "),
    ),
  )
  .map((parts) => parts.join(""));

test("a line is never wider than its room, whatever it holds", () => {
  const law = fc.property(fc.array(anyText, { maxLength: 3 }), fc.integer({ min: 1, max: 60 }), (texts, columns) => {
    const cropped = crop(
      texts.map((text) => span(text)),
      columns,
    );
    expect(cropped.reduce((width, { text }) => width + stringWidth(text), 0)).toBeLessThanOrEqual(columns);
    expect(textOf(cropped)).not.toMatch(/\p{Cc}/u);
  });
  fc.assert(law);
});

test("wrapping loses no word", () => {
  const text = `${"漢字".repeat(30)} a ${"b".repeat(70)} c`;
  const shown = paragraph(text, 21).map((line) => textOf(crop(line, 21)));
  expect(shown.join("").replaceAll(" ", "")).toBe(text.replaceAll(" ", ""));
});

test("a design's id cannot choose where it is saved", () => {
  expect(savedName("../../x")).toBe("designs/______x.yaml");
});
