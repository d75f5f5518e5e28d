import { Console } from "node:console";
import { memoryFolderFor, newFolderFor } from "../../cli-kit/folders.js";
import { interruptibly } from "../../cli-kit/interrupt.js";
import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { openSystem } from "../../cli-kit/open-system.js";
import { SYSTEM } from "../../cli-kit/options.js";
import { showEstimate } from "../../cli-kit/show-estimate.js";
import { type DisplayFlags, showRun } from "../../cli-kit/show-run.js";
import type { OutsideTeam } from "../../episode/outside.js";
import type { LoadedSystem } from "../../hazards/brief.js";
import { refuseUntrustedModules } from "../../runs/archive/module-trust.js";
import { hasRun, recordInto } from "../../runs/archive/recorded-run.js";
import { readRunFile } from "../../runs/archive/run-file.js";
import { type Findings, readFindings } from "../../runs/findings/file.js";
import { type Settings, settingsFrom } from "../../runs/settings.js";
import { RunError, UserError } from "../../support/errors.js";
import { suggest } from "../../support/text.js";
import { estimateFuzz } from "./estimate.js";
import { FUZZ } from "./fuzz.js";
import { recall } from "./memory.js";
import { loadAgent, openHarness } from "./own-agent.js";
import { supervised } from "./own-team.js";
import { replayFindings } from "./replay.js";
import { replayLines } from "./views/replayed.js";
import { FUZZ_VIEWS } from "./views/views.js";

export type Flags = Partial<Settings> &
  DisplayFlags & {
    design?: string;
    out?: string;
    config?: string;
    memory?: string | false;
    agent?: string;
    trialTimeout?: number;
    replay?: string;
    finding?: string[];
    dryRun?: boolean;
  };

/** The user's own agents, and a digest that changes when they do. */
export type Own = { team: OutsideTeam; digest: string };

const EXIT_GRACE_MS = 500;

export async function run([name]: string[], flags: Flags, io: Io): Promise<number> {
  if (flags.trialTimeout !== undefined && flags.agent === undefined)
    throw new UserError("needs-agent", "--trial-timeout is for your own agent.", { hint: "Add --agent FILE." });
  const system = await systemOf(name, flags);
  if (flags.agent === undefined || flags.dryRun) return fuzzOrReplay(system, flags, io);
  // It is never closed: whatever the agent has queued must not run while the process ends.
  const harness = openHarness(system, flags.trialTimeout);
  const ownsProcess = io.stdout === process.stdout;
  if (ownsProcess && flags.json) globalThis.console = new Console(process.stderr);
  try {
    const { agent, digest } = await loadAgent(flags.agent);
    return await fuzzOrReplay(system, flags, io, { team: harness.teamOf(agent), digest });
  } finally {
    // The agent's pools and timers would keep the process alive.
    if (ownsProcess) setTimeout(() => process.stdout.write("", () => process.exit()), EXIT_GRACE_MS).unref();
  }
}

export async function fuzzOrReplay(system: LoadedSystem, flags: Flags, io: Io, own?: Own): Promise<number> {
  const { design: _design, agent: _agent, trialTimeout: _timeout, ...rest } = flags;
  const { json, plain, out, config, memory, replay, finding, dryRun, ...given } = rest;
  if (finding && replay === undefined)
    throw new UserError("needs-replay", "--finding picks among the findings of a run.", { hint: "Add --replay DIR." });
  const settings = settingsFrom(given, config);
  const { name } = system.environment;
  const players = own && { outside: supervised(own.team, settings.wave) };
  if (replay === undefined) {
    const folder = out ?? newFolderFor(name, "fuzz");
    const recalled = {
      ...recall(memory === false ? undefined : (memory ?? memoryFolderFor(name)), name),
      ownAgent: own?.digest,
    };
    if (dryRun)
      return showEstimate(system, await estimateFuzz(system, settings, recalled, flags.agent !== undefined), json, io);
    const order = { system, settings, given: recalled };
    return showRun(FUZZ_VIEWS, folder, { json, plain }, io, (hooks) =>
      recordInto(folder, FUZZ, order, { ...hooks, players }),
    ).catch((error: unknown) => {
      if (!own || !(error instanceof RunError) || error.code !== "interrupted") throw error;
      const hint = "Run it again with a new --out. With the same memory, it goes on where this run stopped.";
      throw new RunError(error.code, error.message, { hint });
    });
  }

  const findings = only(finding, readFindings(replay, system));
  // A run that failed or was capped leaves none either, and replaying nothing must not pass for a test.
  if (findings.findings.length === 0) {
    const hint = "Nothing would be tested. Give a run that found something, or run `mama fuzz` again.";
    throw new UserError("no-findings", `"${replay}" holds no finding to replay.`, { hint });
  }
  const result = await interruptibly("Nothing was saved.", (signal) =>
    replayFindings(system, findings, { settings, players, signal }),
  );
  const bugs = result.replayed.filter(({ status }) => status === "fails");
  if (json) printJson(io.stdout, { system: name, bugs, ...result });
  else print(io.stdout, replayLines(result));
  if (bugs.some(({ accepted }) => !accepted)) return EXIT.findings;
  return result.replayed.some(({ status }) => status === "unscored") ? EXIT.unfinished : EXIT.done;
}

/** A replay with no system named is of the system and the design that the run had, as they are now. */
async function systemOf(name: string | undefined, { design, replay }: Flags): Promise<LoadedSystem> {
  if (name !== undefined) return openSystem(name, { design });
  if (replay === undefined || !hasRun(replay)) {
    const [message, hint] =
      replay === undefined
        ? ["mama fuzz needs a system, or --replay.", `Give ${SYSTEM}.`]
        : [
            `There is no run in "${replay}" to name the system.`,
            "Give --replay a folder that fuzz or audit wrote. For a findings.json alone, name the system too.",
          ];
    throw new UserError("no-system", message, { hint });
  }
  const { source, moduleStamp } = readRunFile(replay);
  refuseUntrustedModules(source.system, moduleStamp);
  return openSystem(source.system, { design: design ?? source.design });
}

function only(ids: readonly string[] | undefined, file: Findings): Findings {
  const all = file.findings.map(({ id }) => id);
  const stranger = ids?.find((id) => !all.includes(id));
  if (stranger !== undefined)
    throw new UserError("unknown-finding", `There is no finding "${stranger}".`, { hint: suggest(stranger, all) });
  return { ...file, findings: file.findings.filter(({ id }) => ids?.includes(id) ?? true) };
}
