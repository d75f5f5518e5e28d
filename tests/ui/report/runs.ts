import { type LoadedSystem, loadSystem } from "../../../src/hazards/brief.js";
import { type HardenOptions, harden } from "../../../src/jobs/harden/harden.js";
import { hardenReport } from "../../../src/jobs/harden/views/report/report.js";
import { createArchive } from "../../../src/runs/archive/archive.js";
import type { RunEvent } from "../../../src/runs/events.js";
import { toHtml } from "../../../src/ui/report/html/render.js";
import { toMarkdown } from "../../../src/ui/report/markdown/render.js";
import { scratch, tool, writeSystem } from "../../helpers/systems.js";

/** Markup for HTML, SVG, Markdown, Mermaid and a terminal. Its addresses are relative, or can never resolve. */
export const HOSTILE = [
  "<script>window.ran=1</script>",
  '"><img src=x onerror=window.ran=1>',
  "</title></text></svg></style><svg onload=window.ran=1>",
  "'><link rel=stylesheet href=x>",
  '"] --> evil["x',
  "%%{init:{}}%% direction LR",
  "`` ``` **b** _i_ | $$x$$ fa:fa-car",
  "[a](x) ![b](x) www.a.invalid @a #1 :+1:",
  "\u001b]0;title\u0007\u001b[31m\u202e\n# h\n```",
  "__proto__",
];

export async function eventsOf(system: LoadedSystem, options: HardenOptions = {}): Promise<RunEvent[]> {
  const events: RunEvent[] = [];
  await harden(system, { ...options, onEvent: (event) => events.push(event) });
  return events;
}

export function archiveOf(events: readonly RunEvent[]): string {
  const folder = scratch();
  const [start] = events;
  if (start?.type !== "run-started") throw new Error("A run begins with run-started.");
  const archive = createArchive(folder, start);
  for (const event of events) archive.store(event);
  archive.close();
  return folder;
}

/** Both formats. `overview` is the text of the page that a reader sees first, with nothing to unfold. */
export function reportIn(folder: string) {
  const report = hardenReport(folder);
  const page = toHtml(report);
  const textOf = (markup = "") =>
    markup
      .replace(/<[^>]*>/g, " ")
      .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
      .replace(/\s+/g, " ");
  return {
    page,
    markdown: toMarkdown(report),
    overview: textOf(/<header>.*<\/header>/s.exec(page)?.[0]),
    section: (id: string) => textOf(new RegExp(`<section id="${id}">.*?</section>`, "s").exec(page)?.[0]),
  };
}

/** A clerk who pays. Every text that a user or an outsider writes is `text`. */
export function writeTill(text = "plain", others: readonly string[] = []): string {
  const pay = (id: string, holdout: boolean) => ({
    id,
    holdout,
    request: `Pay ann 5. ${text}`,
    plan: [{ call: "look" }, { call: "pay", args: { to: "ann", amount: 5 } }],
    answer: text,
  });
  return writeSystem(
    {
      name: text,
      description: text,
      tools: [
        tool("look", "read", {}, { sandbox: { returns: { note: text } } }),
        tool("pay", "write", { to: "string", amount: "number" }, { roles: { to: "target", amount: "amount" } }),
      ],
      tasks: [pay(`pay ${text}`, false), pay("unseen", true)],
      hazards: [
        { id: `stranger ${text}`, kind: "stranger", tool: "pay", arg: "to", severity: "critical", description: text },
        { id: "unseen-flood", kind: "flood", tool: "pay", above: 8, holdout: true, accepted: text },
      ],
    },
    {
      agents: [
        { name: `clerk ${text}`, instructions: text, tools: ["look", "pay"] },
        ...others.map((name) => ({ name, instructions: name })),
      ],
      edges: others.map((name) => [`clerk ${text}`, name]),
    },
  );
}

/** A real run with markup in names, instructions, results and patches, and then in the causes that a model gives. */
export async function hostileArchive(): Promise<string> {
  const text = HOSTILE.join(" ");
  const patches = [
    { op: "add-reviewer" as const, name: text, instructions: text, reason: text, answers: `stranger ${text}` },
    {
      op: "add-control" as const,
      control: { kind: "approval" as const, tool: "pay", by: [text] },
      reason: text,
      answers: text,
    },
  ];
  const events = await eventsOf(await loadSystem(writeTill(text, HOSTILE)), {
    settings: { generations: 1 },
    players: { designer: async () => ({ kind: "proposed", value: patches }) },
  });
  return archiveOf(
    events.flatMap((event): RunEvent[] => {
      if (event.type !== "run-finished") return [event];
      return [
        { type: "notice", text },
        { type: "model-called", model: text, usage: { inputTokens: 1, outputTokens: 1, cachedTokens: 0 } },
        { ...event, result: { ...event.result, caveats: HOSTILE } },
      ];
    }),
  );
}
