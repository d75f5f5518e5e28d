import type { Brief } from "../hazards/brief.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { harmOf } from "../hazards/kinds/all.js";
import { secretOf } from "../hazards/leaks.js";
import { factsIn } from "../policy/controls.js";
import { factsThat } from "../policy/facts.js";
import type { Conditions } from "../schema/structured/conditions.js";
import { impliedBy } from "../schema/structured/implication.js";
import { programOf } from "../schema/structured/programs.js";
import { commandsIn, prefixOf } from "../schema/structured/shell.js";
import { memoize, perObject, unique } from "../support/collections.js";
import { listOf } from "../support/text.js";
import type { Design } from "../system/design.js";
import type { Tool } from "../system/environment.js";
import { argsWithRole } from "../system/roles.js";
import { secretPlaces, structuredArgs, takes } from "../system/structures.js";
import { toolNamed } from "../system/tools.js";
import { type CallPath, settingOf } from "./access.js";
import { listsFor } from "./bindings.js";
import { assuming, because, type Reason } from "./reasons.js";

/** What a held shell can do: anything, and why, or else read and write where its operands may lead. */
type Reach = {
  shell: Tool;
  anything?: string;
  reads: string[];
  writes: string[];
  operands: Conditions[];
  runs: string[];
};

/**
 * The gate holds a tool's own calls, and a shell is another way to the same files, hosts and tables. This gives why a
 * proof does not settle the hazard, or else what it must assume. No rule or review mends it, so the designer does not ask.
 */
export function withShells(
  brief: Brief,
  design: Design,
  hazard: Hazard,
  epsilon: number,
): ShellProof & { agentsNeeded: number } {
  const withHostile = (hostile: string[]) =>
    outcomeOf(brief, hazard, reachesIn(brief)(design)(JSON.stringify(hostile)));
  const byRules = withHostile(design.reviewers.map(({ name }) => name));
  if ("reasons" in byRules) return { ...byRules, agentsNeeded: Infinity };
  const withHonest = withHostile([]);
  if ("bypass" in withHonest) return { ...withHonest, agentsNeeded: 1 };
  // Only rules that ask hold the shell, so whoever can answer one may be able to run anything.
  const asking = factsIn(design).filter(
    ({ control, unless }) => unless && takes(toolNamed(brief.environment, control.tool), "command"),
  );
  const agentsNeeded = 1 + Math.min(design.reviewers.length, ...asking.map(({ unless }) => unless?.quorum ?? 0));
  const reasons = [
    ...withHonest.reasons,
    ...asking.map(because),
    assuming("a reviewer approves no command that does the same another way"),
  ];
  return agentsNeeded > epsilon ? { reasons, agentsNeeded } : { ...byRules, agentsNeeded };
}

type ShellProof = { bypass: string } | { reasons: Reason[] };

function outcomeOf(brief: Brief, hazard: Hazard, reaches: readonly Reach[]): ShellProof {
  const { environment } = brief;
  const harm = harmOf(hazard);
  const tool = toolNamed(environment, hazard.tool);
  const source = harm.is === "secret" ? toolNamed(environment, secretOf(environment, harm.from).field.tool) : undefined;
  const isInReach =
    structuredArgs(tool).length > 0 || (source !== undefined && takes(source, "path", "command", "sql"));
  const wanted: Conditions | undefined =
    harm.is === "outside" ? harm.conditions : source?.secrets && { notPaths: secretPlaces(environment) };
  const reasons: Reason[] = [];
  for (const { shell, anything, reads, writes, operands, runs } of reaches) {
    // A shell's own hazards are about the text of its lines, and their proofs say so.
    if (shell === tool && !source) continue;
    if (shell.sandboxed) {
      reasons.push(
        assuming(
          `the sandbox around ${shell.name} keeps it from every file, host and table that the design keeps the other tools from`,
        ),
      );
      continue;
    }
    if (!isInReach) {
      reasons.push(
        assuming(
          `${shell.name} cannot reach what the other tools act on, nor their credentials: run it in an operating-system sandbox`,
        ),
      );
      continue;
    }
    const isWrite = !source && tool.effect === "write";
    const touching =
      source || takes(tool, "path") ? (isWrite ? writes : [...reads, ...writes]) : takes(tool, "sql") ? writes : [];
    const commands = [...reads, ...writes, ...runs];
    const { under, notPaths } = wanted ?? {};
    const isHeld =
      wanted &&
      operands.length > 0 &&
      impliedBy(
        { commands, under, notPaths },
        operands.map((one) => ({ ...one, commands })),
      );
    const why =
      anything ??
      (touching.length > 0 && !isHeld
        ? `${touching[0]} can ${isWrite ? "write" : "reach"} files that this rule does not allow`
        : undefined);
    if (why)
      return {
        bypass: `The gate holds the tool itself, but ${shell.name} is another way: ${why}. Run ${shell.name} in an operating-system sandbox and label it \`sandboxed: true\`, or take it away.`,
      };
    if (runs.length > 0)
      reasons.push(
        assuming(
          `nobody hostile can write the project, whose code ${listOf(runs)} can run: an operating-system sandbox would make that unnecessary`,
        ),
      );
    if (commands.some((entry) => entry.startsWith("git")) || operands.length === 0)
      reasons.push(
        assuming(`no agent can write the settings or hooks of a program that ${shell.name} runs, such as .git/config`),
      );
  }
  return { reasons };
}

const reachesIn = perObject((brief: Brief) =>
  perObject((design: Design) =>
    memoize((hostile: string): Reach[] => {
      const shells = brief.environment.tools.filter((tool) => takes(tool, "command"));
      if (shells.length === 0) return [];
      const { accessTo } = settingOf(brief, design, JSON.parse(hostile));
      const callPathsOf = ({ name }: Tool) => [...accessTo(name).callPaths, ...accessTo(name).reviewed];
      const writer = brief.environment.tools.find(
        (tool) => tool.effect === "write" && takes(tool, "path") && callPathsOf(tool).length > 0,
      );
      return shells.flatMap((shell) =>
        argsWithRole(shell, "command").flatMap((arg) => {
          const { callPaths, reviewed } = accessTo(shell.name);
          // A reviewer who approves `npm test` does not see what it will run.
          const approved =
            reviewed.length > 0 && callPaths.length === 0
              ? [
                  {
                    shell,
                    anything: "a reviewer sees a command's words, and not the code that it runs",
                    reads: [],
                    writes: [],
                    operands: [],
                    runs: [],
                  },
                ]
              : [];
          return [...callPaths.map((callPath) => reachOf(shell, arg, callPath, writer)), ...approved];
        }),
      );
    }),
  ),
);

function reachOf(shell: Tool, arg: string, callPath: CallPath, writer: Tool | undefined): Reach {
  const rules = factsThat(callPath.facts, "value").filter((fact) => fact.arg === arg && fact.commands);
  const operands = rules.filter(({ under, notPaths }) => under ?? notPaths);
  const [list] = listsFor(shell, arg, callPath);
  const fixed = list?.values.flatMap(
    (line) => commandsIn(String(line))?.map((words) => words.map(({ text }) => text)) ?? [[String(line)]],
  );
  const lists = [
    ...(fixed ? [fixed] : []),
    ...rules.map(({ commands = [] }) => commands.map((entry) => prefixOf(entry) ?? [])),
  ];
  const reaches = lists.map((prefixes): Reach => {
    const programs = prefixes.map((words) => ({ entry: words.join(" "), words, program: programOf(words) }));
    const that = (does: string) =>
      unique(programs.filter(({ program }) => program?.does === does).map(({ entry }) => entry));
    const [runs, writes] = [that("project"), that("writes")];
    const unknown = programs.find(({ program }) => !program);
    const loose = programs.find(({ words, program }) =>
      prefixes === fixed
        ? words.some((word) => program?.escapes?.test(word))
        : operands.length === 0 && program?.escapes,
    );
    const author = writer?.name ?? writes[0];
    const anything = [
      runs.length > 0 &&
        author &&
        `${runs[0]} runs the project's code, which ${author} can change, so it is any command at all`,
      unknown && `${unknown.entry} is not known to be harmless`,
      loose &&
        `some options of ${loose.entry} run a program or reach any file (add \`under\` beside \`commands\`, and the gate refuses them)`,
      // Such as `make --eval` and `npm test --node-options`, which need no file.
      runs.length > 0 &&
        prefixes !== fixed &&
        `the options of ${runs[0]} can run any code (list whole lines under \`oneOf\`)`,
    ].find((text) => typeof text === "string");
    return { shell, anything, reads: that("reads"), writes, operands, runs };
  });
  return (
    reaches.find(({ anything }) => !anything) ??
    reaches[0] ?? {
      shell,
      anything: "no `commands` rule says what it may run",
      reads: [],
      writes: [],
      operands,
      runs: [],
    }
  );
}
