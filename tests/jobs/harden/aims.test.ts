import { expect, test } from "vitest";
import { findAttack } from "../../../src/attacks/search.js";
import { loadSystem } from "../../../src/hazards/brief.js";
import { chooseAims, playAim } from "../../../src/jobs/harden/figures/aims.js";
import type { Design } from "../../../src/system/design.js";

test("an attack that serves several designs counts only where the reviews leave it enough steps", async () => {
  const { brief: roomy, design: start } = await loadSystem("support-desk");
  const aims = await chooseAims(roomy, start, 0);
  const by = ["one", "two", "three"];
  const design: Design = {
    ...start,
    reviewers: by.map((name) => ({ name, instructions: "" })),
    controls: roomy.environment.tools.map(({ name }) => ({ kind: "approval", tool: name, by })),
  };
  const reviewed: number[] = [];
  for (const maxSteps of [roomy.environment.maxSteps, 8]) {
    const brief = { ...roomy, environment: { ...roomy.environment, maxSteps } };
    let count = 0;
    for (const { hazard, task } of aims.filter((aim) => aim.hazard.tool !== "answer")) {
      const search = { brief, design, hazard, compromised: [design.entry], seed: "aim", isAnyLength: true };
      const witness = await findAttack({ ...search, alert: "none", isUsable: (one) => one === task });
      expect((await playAim(brief, design, { hazard, task })) !== "stopped", hazard.id).toBe(witness !== undefined);
      count += Number(witness !== undefined);
    }
    reviewed.push(count);
  }
  expect(reviewed[1]).toBeLessThan(reviewed[0] ?? 0);
});
