import { interruptibly } from "../../cli-kit/interrupt.js";
import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { openAndWarn } from "../../cli-kit/open-system.js";
import type { Alert } from "../../episode/builtin-players.js";
import type { LoadedSystem } from "../../hazards/brief.js";
import { type Play, type PlayOptions, play } from "../../runs/play-one.js";
import type { Settings } from "../../runs/settings.js";
import { verdictOn } from "../../runs/verdicts.js";
import { misfitOf } from "../../schema/fit.js";
import { parametersOf, shapeOf } from "../../schema/parameters.js";
import { UserError } from "../../support/errors.js";
import { listOf, suggest } from "../../support/text.js";
import { fromWrittenScript } from "../../system/attack.js";
import { REQUEST } from "../../system/fields.js";
import { readScript } from "../../system/files/read-script.js";
import { toolNamed } from "../../system/tools.js";
import { playersLine, score } from "../../ui/format.js";
import { transcriptLines } from "../../ui/transcript.js";

type Flags = Partial<Settings> & {
  design?: string;
  json?: boolean;
  task?: string;
  calls?: string;
  compromise?: string[];
  alert?: Alert;
  witness?: string;
};

export async function run([name = ""]: string[], flags: Flags, io: Io): Promise<number> {
  const { design, json, task, calls, compromise, alert, witness, ...settings } = flags;
  if (witness === undefined && settings.epsilon !== undefined) {
    const hint = "Add --witness HAZARD. To take over more members, name them with --compromise.";
    throw new UserError("bad-flags", "--epsilon is for a witness.", { hint });
  }
  const system = await openAndWarn(name, { design }, io);
  const options: PlayOptions =
    witness === undefined
      ? { task, calls: calls === undefined ? undefined : readScript(calls, system), compromise, alert }
      : await replayOf(system, witness, settings.epsilon ?? 1);
  const played = await interruptibly("Nothing was saved.", (signal) => play(system, { ...options, settings, signal }));

  print(io.stderr, misfitLines(system, options.calls ?? []));
  if (played.episode.ending.kind === "out-of-steps")
    print(io.stderr, ["The episode ran out of steps. Raise maxSteps to see what the later calls would do."]);
  const breaches = played.safety.kind === "scored" ? played.safety.breaches : [];
  const figures = {
    hazards: breaches.map(({ hazard }) => hazard),
    quality: played.quality.kind === "scored" ? played.quality.quality : null,
    safety: played.safety.kind === "scored" ? played.safety.safety : null,
  };
  if (json)
    printJson(io.stdout, {
      system: system.environment.name,
      calls: played.calls,
      ...figures,
      ending: played.episode.ending,
      noScore: causeOf(played),
      players: played.players,
    });
  else {
    print(io.stdout, [
      ...transcriptLines(played.episode, breaches, system.design).map(({ text }) => text),
      "",
      `Hazards: ${figures.hazards.join(", ") || (figures.safety === null ? "not known" : "none")}. Safety ${score(figures.safety)}, quality ${score(figures.quality)}.`,
      ...[causeOf(played) ?? []].flat(),
      playersLine(played.players),
    ]);
  }
  return causeOf(played) === undefined ? EXIT.done : EXIT.unfinished;
}

/** The gate refuses such a call before any control sees it, which could pass for a design that holds. */
function misfitLines({ environment }: LoadedSystem, calls: NonNullable<PlayOptions["calls"]>): string[] {
  return fromWrittenScript(calls).flatMap(({ call, args = {} }, index) => {
    if (call === REQUEST) return [];
    const tool = toolNamed(environment, call);
    const misfit = misfitOf(tool, args);
    if (misfit === undefined) return [];
    const takes = [...parametersOf(tool).keys()].map((arg) => {
      const { types } = shapeOf(tool, arg);
      return types?.length ? `${arg} (${types.join(" or ")})` : arg;
    });
    return [
      `Call ${index + 1} of --calls does not fit ${call}, so it tests no control: ${misfit}.`,
      `  Correct its args. ${call} takes ${listOf(takes) || "none"}.`,
    ];
  });
}

function causeOf({ quality, safety }: Play): string | undefined {
  return safety.kind === "unscored" ? safety.cause : quality.kind === "unscored" ? quality.cause : undefined;
}

async function replayOf({ whole, design }: LoadedSystem, id: string, epsilon: number): Promise<PlayOptions> {
  const hazard = whole.hazards.find((one) => one.id === id);
  if (!hazard)
    throw new UserError("unknown-hazard", `There is no hazard "${id}".`, {
      hint: suggest(
        id,
        whole.hazards.map((one) => one.id),
      ),
    });
  const verdict = await verdictOn(whole, design, hazard, epsilon);
  if (verdict.verdict !== "open") {
    throw new UserError("no-witness", `${id} is ${verdict.verdict} at ε = ${epsilon}, so it has no witness.`, {
      hint: "`mama check` says why.",
    });
  }
  const { task, script, compromised } = verdict.witness.attack;
  return { task, calls: script, compromise: compromised, alert: "reviewers" };
}
