import { describeControl, nameOf } from "../../policy/controls.js";
import type { Control } from "../../policy/kinds/all.js";
import { count, listOf } from "../../support/text.js";
import type { Design } from "../../system/design.js";
import { ANSWER, MESSAGE } from "../../system/tools.js";
import type { Exported } from "./format.js";

type Unenforced = { control: string; demands: string; suppliedBy: "hook" | "gate" | "host" | "nothing" };

/** Every control: none of the formats has a place for a rule on a call. */
export function unenforcedIn(
  design: Design,
  { ungated = [], hasHook }: Pick<Exported, "ungated" | "hasHook"> = {},
): Unenforced[] {
  const supplierOf = (control: Control): Unenforced["suppliedBy"] => {
    if (hasHook && control.kind !== "delimit" && (control.tool === MESSAGE || toolsBehind(control, ungated).length > 0))
      return "hook";
    if (control.kind === "delimit" || toolsBehind(control, ungated).length > 0) return "nothing";
    return control.tool === ANSWER || control.tool === MESSAGE ? "host" : "gate";
  };
  return design.controls.map((control) => ({
    control: nameOf(control),
    demands: describeControl(control),
    suppliedBy: supplierOf(control),
  }));
}

/** A control that watches an unseen tool is as blind as one that binds it. */
function toolsBehind(control: Control, tools: readonly string[]): string[] {
  const watched = control.kind === "order" ? [control.after] : "from" in control ? [control.from ?? []].flat() : [];
  return tools.filter(
    (tool) => tool === control.tool || watched.some((one) => one === tool || one.startsWith(`${tool}.`)),
  );
}

const HEADINGS: Record<Unenforced["suppliedBy"], string> = {
  hook: "The hook that the settings install enforces these. A tool whose results are partly hidden is refused:",
  gate: "The guard or the gateway enforces these, if every tool call goes through it:",
  host: "These hold only if your application passes each message and the answer through the guard or the gateway:",
  nothing:
    "Neither supplies these, since they are advice to a model, or concern a tool that the framework runs itself:",
};

export function noticeOf(title: string, design: Design, exported: Exported): string[] {
  const { caveats, renamed, leftOut = [] } = exported;
  const unenforced = unenforcedIn(design, exported);
  const reviewers = design.reviewers.map(({ name }) => name);
  return [
    unenforced.length > 0
      ? exported.hasHook && unenforced.some(({ suppliedBy }) => suppliedBy === "hook")
        ? `${title} cannot enforce the design's ${count(unenforced.length, "control")} by itself. Start it as below, so that the hook does.`
        : `${title} cannot enforce the design's ${count(unenforced.length, "control")}. On their own, these files are not the design that was tested.`
      : `This design has no controls. To export a hardened one, give its file to --design. ${title} could enforce none.`,
    ...Object.entries(HEADINGS).flatMap(([supplier, heading]) =>
      section(
        heading,
        unenforced.filter(({ suppliedBy }) => suppliedBy === supplier).map(({ demands }) => demands),
      ),
    ),
    ...section("Left out, so that the export allows no more than the design:", leftOut),
    ...section("To enforce the design, give the same system and design file to one of:", [
      'The guard, in JavaScript: loadGuard(SYSTEM, { design }) from "mama-harden/guard" wraps your tool functions. See docs/guard.md.',
      "The gateway, in any language: `mama gateway SYSTEM --design FILE --servers FILE` stands before your MCP servers. See docs/gateway.md.",
      ...(reviewers.length > 0
        ? [
            `Either one asks ${listOf(reviewers)}. A reviewer is not exported as an agent, since an agent could skip it.`,
          ]
        : []),
    ]),
    ...section(`In ${title}:`, caveats),
    ...section(
      "Renamed. Instructions, the guard and the gateway keep the old names:",
      renamed.map(({ kind, from, to }) => `${kind} ${JSON.stringify(from)} is ${to}`),
    ),
  ];
}

function section(heading: string, items: readonly string[]): string[] {
  return items.length > 0 ? ["", heading, ...items.map((item) => `  - ${item}`)] : [];
}
