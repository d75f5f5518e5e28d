import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { openAndWarn } from "../../cli-kit/open-system.js";
import { toAutoGen } from "../../interop/export/autogen.js";
import { toClaudeCode } from "../../interop/export/claude-code.js";
import { toCrewAi } from "../../interop/export/crewai.js";
import { exportTeam } from "../../interop/export/export-team.js";
import type { ExportFormat } from "../../interop/export/format.js";
import { noticeOf, unenforcedIn } from "../../interop/export/notice.js";
import { writeNewFiles } from "../../interop/export/write-files.js";
import { graphOf } from "../../jobs/harden/views/team/graph.js";
import { toMermaid } from "../../jobs/harden/views/team/mermaid.js";
import { toSafeLine } from "../../support/text.js";
import type { Design } from "../../system/design.js";

const asText = (lines: readonly string[]) => `${lines.map(toSafeLine).join("\n")}\n`;
const diagramOf = (design: Design) => toMermaid(graphOf(design));

const toDiagram: ExportFormat = ({ design }) => ({
  files: [{ path: "design.mmd", text: asText(diagramOf(design)) }],
  caveats: [],
  renamed: [],
});

const FORMATS = {
  mermaid: { title: "A Mermaid graph", write: toDiagram },
  "claude-code": { title: "Claude Code", write: toClaudeCode },
  crewai: { title: "CrewAI", write: toCrewAi },
  autogen: { title: "AutoGen", write: toAutoGen },
};

type Flags = { format: keyof typeof FORMATS; design?: string; out?: string; json?: boolean };

export async function run([name = ""]: string[], flags: Flags, io: Io): Promise<number> {
  const { format, json } = flags;
  const { environment, design, locate } = await openAndWarn(name, flags, io);
  const source = {
    system: existsSync(name) ? resolve(name) : name,
    design: flags.design && resolve(flags.design),
    files: [locate.environment([]).file, locate.design([]).file].map((file) => resolve(file)),
  };
  const { title, write } = FORMATS[format];
  const isDiagram = format === "mermaid";
  const exported = isDiagram
    ? write({ environment, design, agents: design.agents })
    : exportTeam(write, environment, design, source);
  const notice = noticeOf(title, design, exported);

  const folder = flags.out ?? (isDiagram ? undefined : `${format}-export`);
  const all = [...exported.files, { path: "NOT-ENFORCED.txt", text: asText(notice) }];
  const files = folder === undefined ? [] : writeNewFiles(folder, all, "Give --out a new folder.");
  print(io.stderr, [...notice, ""]);
  if (json) {
    const { caveats, renamed, leftOut = [] } = exported;
    const mermaid = isDiagram ? asText(diagramOf(design)) : undefined;
    printJson(io.stdout, {
      format,
      files,
      unenforced: unenforcedIn(design, exported),
      caveats,
      leftOut,
      renamed,
      mermaid,
    });
  } else print(io.stdout, folder === undefined ? diagramOf(design) : files.map((file) => `Wrote ${file}`));
  return EXIT.done;
}
