import assert from "node:assert/strict";
import { execFile, fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Spent } from "./child.js";
import { PLAN } from "./episode.js";
import type { Counts } from "./mock.js";

/** `client` is a module that exports a `Client`. */
export type Entrant = { client: URL; episodes: number };
export type Sample = Spent & Counts;

export const ROUNDS = 3;

/** The samples of each entrant. They take turns, so that a busy spell of the machine falls on all alike. */
export async function measure(entrants: readonly Entrant[]): Promise<Sample[][]> {
  const mock = fork(new URL("mock.ts", import.meta.url));
  try {
    const [url] = await once(mock, "message");
    const samples = entrants.map((): Sample[] => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, entrant] of entrants.entries()) {
        const spent = await inFreshProcess(entrant, url);
        mock.send("counts");
        const [counts] = await once(mock, "message");
        assertAllPlayed(entrant, counts);
        samples[index]?.push({ ...spent, ...counts });
      }
    }
    return samples;
  } finally {
    mock.kill();
  }
}

export function median<T>(samples: readonly T[], figure: (sample: T) => number): number {
  return samples.map(figure).toSorted((a, b) => a - b)[Math.floor(samples.length / 2)] ?? Number.NaN;
}

async function inFreshProcess({ client, episodes }: Entrant, url: string): Promise<Spent> {
  const child = fileURLToPath(new URL("child.ts", import.meta.url));
  // The user's keys stay out, and so do the variables that would turn a peer's tracing on.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(OPENAI|MAMA|LANGSMITH|LANGCHAIN)_/.test(name)),
  );
  const argv = [...process.execArgv, child, client.href, url, String(episodes)];
  return JSON.parse((await promisify(execFile)(process.execPath, argv, { env })).stdout);
}

function assertAllPlayed({ client, episodes }: Entrant, { agentCalls, toolRuns, answers }: Counts): void {
  const played = { agentCalls, toolRuns, answers };
  const asked = { agentCalls: episodes * (PLAN.length + 1), toolRuns: episodes * PLAN.length, answers: episodes };
  assert.deepEqual(played, asked, `${client} played ${JSON.stringify(played)}, and not ${JSON.stringify(asked)}.`);
}
