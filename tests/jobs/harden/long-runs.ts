import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { seededRandom } from "../../../src/support/seeds.js";
import { fakePlayers, GIFT_DESK } from "../../helpers/fake-players.js";
import { startScriptedServer } from "../../helpers/scripted-server.js";
import { servePlayers } from "../../helpers/serve-players.js";
import { mama, scratch } from "../../helpers/systems.js";

export const designIn = (folder) => readFileSync(join(folder, "design.yaml"), "utf8");
export const journalOf = (folder, type) =>
  readFileSync(join(folder, "replies.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter((line) => line.type === type);
export const figures = ({ before, after, episodes }) => ({ before, after, episodes });

export async function started(...more) {
  const server = await servePlayers();
  const out = scratch();
  return { server, out, run: await mama("harden", GIFT_DESK, "--out", out, "--json", ...server.flags(), ...more) };
}

export async function expectToSurvive(kills) {
  const settings = ["--attacks", 6, "--clean", 6, "--concurrency", 2];
  const unbroken = await started(...settings);
  const random = seededRandom("kills");
  const players = fakePlayers();
  let child: ChildProcess;
  let requestsLeft = 0;
  const server = await startScriptedServer(async (request) => {
    // A few milliseconds after a random request, the run may be anywhere: waiting, scoring or writing.
    if (--requestsLeft === 0) {
      const doomed = child;
      setTimeout(() => doomed.kill("SIGKILL"), random() * 6);
    }
    return players(request);
  });
  const out = join(scratch(), "run");
  const first = ["harden", GIFT_DESK, "--out", out, ...unbroken.server.flags(), ...settings, "--base-url", server.url];
  for (let kill = 0; kill < kills; kill++) {
    requestsLeft = 1 + Math.floor(random() * 5);
    child = spawn(process.execPath, ["dist/cli/main.js", ...(kill === 0 ? first : ["resume", out])].map(String), {
      stdio: "ignore",
    });
    expect(await once(child, "exit")).toEqual([null, "SIGKILL"]);
  }
  const last = await mama("resume", out, "--json");
  await server.close();
  expect(figures(last.json())).toEqual(figures(unbroken.run.json()));
  expect(designIn(out)).toBe(designIn(unbroken.out));
  expect(journalOf(out, "reply")).toHaveLength(unbroken.server.requests.length);
}
