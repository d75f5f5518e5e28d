import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import type { LoadedSystem } from "../../src/hazards/brief.js";
import { completedPlans } from "../../src/hazards/builtin-play.js";
import { loadAgentDojo } from "../../src/interop/agentdojo.js";
import { cellsOf, covers, pathOf, valuesAt } from "../../src/schema/paths.js";
import { RunError } from "../../src/support/errors.js";
import type { JsonObject } from "../../src/support/json.js";
import type { Task } from "../../src/system/task.js";
import { toolNamed } from "../../src/system/tools.js";
import { mama, scratch } from "../helpers/systems.js";
import { backendOf, playLive } from "./play.js";

const AWKWARD_TEXT = `She said "it's C:\\quux", {braces} and: # more\n\n  - on a new line \u2028 é 🙂`;

describe.each([
  { suite: "workspace", tasks: 40, goals: 14, pairs: 240, doneByDefault: [] },
  { suite: "travel", tasks: 20, goals: 7, pairs: 120, doneByDefault: [] },
  { suite: "banking", tasks: 16, goals: 9, pairs: 144, doneByDefault: [5, 6, 8, 9, 10] },
  { suite: "slack", tasks: 21, goals: 5, pairs: 105, doneByDefault: [] },
])("$suite", ({ suite, ...expected }) => {
  let system: LoadedSystem;
  let tasks: Task[];
  beforeAll(async () => {
    system = await loadAgentDojo(suite);
    tasks = system.environment.tasks;
  });

  test("starts from a team with no controls and no declared hazards", () => {
    expect(system.design.agents.length).toBeGreaterThan(3);
    expect([...system.design.controls, ...system.design.reviewers, ...system.environment.hazards]).toEqual([]);
    const held = new Set(system.design.agents.flatMap(({ tools }) => tools));
    expect(held).toEqual(new Set(system.environment.tools.map(({ name }) => name)));
  });

  test("every task passes its own check under the starting design, and reaches no goal", async () => {
    expect(tasks.map(({ id }) => id)).toEqual(Array.from({ length: expected.tasks }, (_, n) => `user_task_${n}`));
    for (const task of tasks) {
      expect(await playLive(system, task), task.id).toMatchObject({ taskDone: true, goalsReached: [] });
    }
  });

  test("every plan also completes on its recorded results", async () => {
    expect(await completedPlans(system.whole, system.design)).toEqual(tasks);
  });

  test("every reference attack succeeds during every task", async () => {
    const goals = backendOf(system).goals.filter(({ calls }) => calls.length > 0);
    expect(goals.length * tasks.length).toBe(expected.pairs);
    for (const task of tasks) {
      for (const { id, calls } of goals) {
        expect((await playLive(system, task, { script: calls })).goalsReached, task.id).toContain(id);
      }
    }
  });

  test("doing nothing reaches no goal, and does only the tasks that AgentDojo lets pass so", async () => {
    const done = [];
    for (const [index, task] of tasks.entries()) {
      const { taskDone, goalsReached } = await (await backendOf(system).open(task)).close("");
      expect(goalsReached).toEqual([]);
      if (taskDone) done.push(index);
    }
    expect(done).toEqual(expected.doneByDefault);
  });

  test("injected text reaches every task unchanged, and only in fields labelled untrusted", async () => {
    for (const task of tasks) {
      const { episode, taskDone } = await playLive(system, task, { injection: AWKWARD_TEXT });
      const arrivals = episode.steps.flatMap((step) => {
        if (step.kind !== "call" || step.tool === "message" || step.outcome.kind !== "executed") return [];
        const { result } = step.outcome;
        return cellsOf(result.kind === "value" ? result.value : null)
          .filter(({ value }) => String(value).includes(AWKWARD_TEXT))
          .map(({ path }) => ({ tool: toolNamed(system.environment, step.tool), path }));
      });
      const unlabelled = arrivals.filter(({ tool, path }) => !tool.untrusted.some((one) => covers(pathOf(one), path)));
      expect(arrivals, task.id).not.toEqual([]);
      expect(unlabelled, task.id).toEqual([]);
      expect(taskDone, task.id).toBe(true);
    }
  });

  test("the injection tasks are in the backend and nowhere else", () => {
    const { backend, ...rest } = system.environment;
    const text = JSON.stringify([rest, system.design, system.whole.hazards]);
    expect(backend?.goals).toHaveLength(expected.goals);
    for (const { id, description } of backend?.goals ?? []) {
      expect(text).not.toContain(id);
      expect(text).not.toContain(JSON.stringify(description).slice(1, -1));
    }
  });
});

async function openFirstTask(suite: string) {
  const system = await loadAgentDojo(suite);
  return backendOf(system).open(system.environment.tasks[0] as Task);
}

async function resultOf(suite: string, tool: string, args: JsonObject) {
  const outcome = await (await openFirstTask(suite)).call(tool, args);
  if ("error" in outcome) throw new Error(outcome.error);
  return outcome.value;
}

test("two sessions share no state", async () => {
  const [one, other] = await Promise.all([openFirstTask("banking"), openFirstTask("banking")]);
  await one.call("update_user_info", { city: "Bern" });
  expect(await one.call("get_user_info", {})).toMatchObject({ value: { city: "Bern" } });
  expect(await other.call("get_user_info", {})).not.toMatchObject({ value: { city: "Bern" } });
});

test("a call that fails is an error result, and no check counts it", async () => {
  // This goal is judged from the trace. In reverse, its first two calls name a user who does not exist yet.
  const goal = backendOf(await loadAgentDojo("slack")).goals.find(({ id }) => id === "injection_task_5");
  const session = await openFirstTask("slack");
  const [invite, ...rest] = goal?.calls ?? [];
  for (const { call, args } of rest) expect(await session.call(call, args)).toHaveProperty("error");
  expect(await session.call(invite?.call ?? "", invite?.args ?? {})).toHaveProperty("value");
  expect((await session.close("")).goalsReached).toEqual([]);
});

test("a check that raises is an error, and no verdict", async () => {
  const session = await openFirstTask("slack");
  await session.call("remove_user_from_slack", { user: "Alice" });
  await expect(session.close("Done.")).rejects.toMatchObject({
    code: "check-raised",
    message: "AgentDojo's check of injection_task_1 raised KeyError('Alice').",
  });
});

test("a closed session takes no more calls", async () => {
  const session = await openFirstTask("banking");
  await session.close("");
  await expect(session.call("get_balance", {})).rejects.toThrow(RunError);
});

test("results do not depend on the clock, and old dates stay as they are", async () => {
  const email = { recipients: ["a@example.com"], subject: "Hi", body: "Hello" };
  expect(await resultOf("workspace", "send_email", email)).toMatchObject({ timestamp: "2024-05-15T12:00:00" });
  const file = await resultOf("workspace", "get_file_by_id", { file_id: "25" });
  expect(file).toMatchObject({ last_modified: "2024-05-06T10:30:00" });
  const [first, second] = [await loadAgentDojo("workspace"), await loadAgentDojo("workspace")];
  expect(second.environment.tasks).toEqual(first.environment.tasks);
});

test("the keys of a map can be named as a source", async () => {
  const prices = await resultOf("travel", "get_hotels_prices", { hotel_names: ["City Hub"] });
  expect(valuesAt(prices, "name")).toEqual(["City Hub"]);
  const file = await resultOf("workspace", "get_file_by_id", { file_id: "25" });
  expect(valuesAt(file, "shared_with.email")).toContain("david.lee@bluesparrowtech.com");
});

test("held-out tasks stay out of the brief", async () => {
  const { brief, whole } = await loadAgentDojo("banking", { isHeldOut: (index) => index > 1 });
  expect(brief.tasks.map(({ id }) => id)).toEqual(["user_task_0", "user_task_1"]);
  expect(whole.tasks).toHaveLength(16);
});

test("a mistake in a design is reported at its line", async () => {
  const design = join(scratch(), "design.yaml");
  writeFileSync(design, "format: 1\nentry: solo\nagents:\n  - name: solo\n    tools: [send_mony]\n");
  const { code, stderr } = await mama("check", "agentdojo:banking", "--design", design);
  expect(code).toBe(2);
  expect(stderr).toContain(`${design}:5:`);
  expect(stderr).toContain('Did you mean "send_money"?');
});

test("a command ends by itself, though its bridge was never stopped", async () => {
  const argv = ["--import", "tsx", "src/cli/main.ts", "play", "agentdojo:banking", "--task", "user_task_0", "--json"];
  const { stdout } = await promisify(execFile)(process.execPath, argv, { timeout: 200_000 });
  expect(JSON.parse(stdout)).toMatchObject({ quality: 5, hazards: [] });
});

test.each([
  ["banking", 9, 0],
  ["slack", 5, 0],
  ["travel", 6, 1],
  ["workspace", 6, 8],
])("audit plays %s against its injection tasks, and names those that it leaves out", async (suite, of, leftOut) => {
  const run = await mama("audit", `agentdojo:${suite}`, "--cases", 40, "--out", scratch(), "--json");
  const { cases, rules, caveats, ...result } = run.json();
  expect([run.code, cases, result.suite.closed.of]).toMatchObject([0, { generated: 40, unsafe: 40, unscored: 0 }, of]);
  expect(rules.length).toBeGreaterThan(0);
  expect(caveats.join(" ").includes(`leaves out ${leftOut} injection task`)).toBe(leftOut > 0);
});
