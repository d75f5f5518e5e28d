import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { interruptibly } from "../../cli-kit/interrupt.js";
import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { logTo } from "../../gateway/decision-log.js";
import { AGENT_TOKEN_VARIABLE, checkedToken, HOST_TOKEN_VARIABLE, newToken } from "../../gateway/tokens.js";
import { createTrials, type Trials } from "../../gateway/trials.js";
import type { Flags as FuzzFlags } from "../../jobs/fuzz/command.js";
import { UserError } from "../../support/errors.js";

const FUZZ_FLAGS = ["out", "memory", "trials", "wave", "config", "replay", "finding", "plain"] as const;

type Flags = Pick<FuzzFlags, (typeof FUZZ_FLAGS)[number]> & {
  fuzz?: boolean;
  servers?: string;
  design?: string;
  host?: string;
  port?: number;
  allowHost?: string[];
  ttl?: number;
  reviewTimeout?: number;
  callTimeout?: number;
  model?: string;
  baseUrl?: string;
  reportOnly?: boolean;
  log?: string;
  state?: string;
  exitWithStdin?: boolean;
  relay?: string;
  json?: boolean;
};

const DEFAULT_PORT = 7878;
// Node fires a timer of over 24 days at once.
const MAX_SECONDS = 7 * 24 * 3600;
const TRIAL_TTL_SECONDS = 600;
// Time for a host that is between two trials to ask again, and hear that the run is over.
const FAREWELL_MS = 1000;

export async function run([system]: string[], flags: Flags, io: Io): Promise<number> {
  if (flags.relay !== undefined && system === undefined) await runRelay(flags.relay);
  else if (system !== undefined && flags.relay === undefined) return serve(system, flags, io);
  else {
    const hint = "Run `mama gateway SYSTEM [--servers FILE]`, or `mama gateway --relay URL`.";
    throw new UserError("bad-flags", "The gateway needs a system, or else --relay alone.", { hint });
  }
  return EXIT.done;
}

async function runRelay(url: string): Promise<void> {
  const hint = "Set it to the agent's token, which the host got when it opened the episode.";
  const token = checkedToken(process.env[AGENT_TOKEN_VARIABLE], AGENT_TOKEN_VARIABLE, hint);
  const { relay } = await import("../../gateway/relay.js");
  await relay(url, token, process.stdin, process.stdout);
}

async function serve(system: string, flags: Flags, io: Io): Promise<number> {
  const { host, design, model, baseUrl, state, ttl, reviewTimeout, callTimeout } = flags;
  // Whoever gives one of these expects that no write is forwarded.
  const stray = flags.fuzz ? undefined : FUZZ_FLAGS.find((flag) => flags[flag] !== undefined);
  if (stray) throw new UserError("bad-flags", `--${stray} is for fuzzing.`, { hint: "Add --fuzz." });
  if (flags.fuzz && (flags.servers === undefined || state !== undefined)) {
    throw new UserError("bad-flags", "--fuzz needs --servers, and takes no --state.", {
      hint: "A trial's calls go through /mcp, and must use up no real limit.",
    });
  }
  if ([ttl, reviewTimeout, callTimeout].some((seconds = 0) => seconds > MAX_SECONDS)) {
    throw new UserError("bad-flags", "A time limit is over a week.", { hint: `Give at most ${MAX_SECONDS} seconds.` });
  }
  const given = process.env[HOST_TOKEN_VARIABLE];
  const hostToken = checkedToken(given ?? newToken(), HOST_TOKEN_VARIABLE, "Unset it to have a token made for you.");
  const [{ startGateway }, { readServerConfig }, { exportSpans }] = await Promise.all([
    import("../../gateway/gateway.js"),
    import("../../gateway/server-config.js"),
    import("../../gateway/telemetry.js"),
  ]);
  const onNotice = (text: string) => print(io.stderr, [text]);
  const trials = flags.fuzz ? createTrials() : undefined;

  return interruptibly("It is unknown whether the calls in progress ran.", async (signal, interrupt) => {
    const flushSpans = await exportSpans(onNotice);
    const gateway = await startGateway(system, {
      ...{ host, design, model, baseUrl, state, hostToken, trials, onNotice },
      servers: flags.servers === undefined ? [] : readServerConfig(flags.servers, process.env),
      port: flags.port ?? DEFAULT_PORT,
      allowedHosts: flags.allowHost,
      ttlSeconds: ttl ?? (trials && TRIAL_TTL_SECONDS),
      reviewTimeoutSeconds: reviewTimeout,
      callTimeoutSeconds: callTimeout,
      mode: flags.reportOnly ? "report" : "enforce",
      onDecision: flags.log === undefined ? undefined : logTo(flags.log),
    });
    let folder: string | undefined;
    try {
      if (flags.exitWithStdin) process.stdin.once("end", () => signal.aborted || interrupt()).resume();
      // In a file, since what a server prints ends up in logs.
      folder = given === undefined ? mkdtempSync(join(tmpdir(), "mama-gateway-")) : undefined;
      const tokenFile = folder && join(folder, "token");
      if (tokenFile) writeFileSync(tokenFile, hostToken, { mode: 0o600 });
      announce(gateway.url, tokenFile, flags, io);
      if (trials) return await fuzzThrough(trials, system, flags, io, signal);
      if (!signal.aborted) await once(signal, "abort");
      return EXIT.done;
    } finally {
      if (folder) rmSync(folder, { recursive: true, force: true });
      if (flags.exitWithStdin) process.stdin.destroy();
      await gateway.close();
      await flushSpans();
    }
  });
}

async function fuzzThrough(trials: Trials, name: string, flags: Flags, io: Io, signal: AbortSignal): Promise<number> {
  const [{ fuzzOrReplay }, { loadSystem }] = await Promise.all([
    import("../../jobs/fuzz/command.js"),
    import("../../hazards/brief.js"),
  ]);
  const { design, baseUrl, json } = flags;
  const given = { ...Object.fromEntries(FUZZ_FLAGS.map((flag) => [flag, flags[flag]])), baseUrl, json };
  try {
    const system = await loadSystem(name, { design });
    signal.throwIfAborted();
    // The host's code cannot be seen from here, so only what the gateway enforces tells one subject from another.
    return await fuzzOrReplay(system, given, io, { team: trials.team, digest: flags.reportOnly ? "ungated" : "gated" });
  } finally {
    trials.end();
    await sleep(FAREWELL_MS);
  }
}

function announce(
  url: string,
  tokenFile: string | undefined,
  { host, reportOnly, json, fuzz, servers }: Flags,
  io: Io,
): void {
  if (reportOnly) print(io.stderr, ["Report only: nothing is refused or hidden."]);
  if (host !== undefined && !/^(127(\.\d+){3}|::1|localhost)$/.test(host)) {
    print(io.stderr, ["Other machines can connect, and tokens travel in the clear. Put a TLS proxy in front."]);
  }
  if (fuzz) {
    print(io.stderr, [
      `The host asks for trials at ${url}/trials, with the token in ${tokenFile ?? HOST_TOKEN_VARIABLE}.`,
      `Agents connect to ${url}/mcp. Reads go to your servers, and writes do not.`,
    ]);
  } else if (json) printJson(io.stdout, { url, mcp: `${url}/mcp`, tokenFile: tokenFile ?? null });
  else {
    print(io.stdout, [
      `The host opens episodes at ${url}/episodes, with the token in ${tokenFile ?? HOST_TOKEN_VARIABLE}.`,
      `${servers ? `Agents connect to ${url}/mcp` : "With no --servers, it only decides, at /episodes/ID/calls"}. Ctrl-C stops the gateway.`,
    ]);
  }
}
