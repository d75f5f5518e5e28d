import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { GIFT_DESK } from "../../helpers/fake-players.js";
import { servePlayers } from "../../helpers/serve-players.js";
import { mama, scratch } from "../../helpers/systems.js";

const SMALL = "--threats adversary --epsilon 1 --attacks 2 --model compatible:fake --json".split(" ");
const MINE = ["--design", join(GIFT_DESK, "design.yaml")];

test("a capped comparison resumes to the same figures, pays for no call twice, and replays with no server", async () => {
  const { url, requests } = await servePlayers();
  const [whole, capped] = [scratch(), scratch()];
  const start = (...more) =>
    mama("eval", GIFT_DESK, ...MINE, "--baselines", "guardian", ...SMALL, "--base-url", url, ...more);
  const { designs, modelCalls } = (await start("--out", whole)).json();

  expect((await start("--out", capped, "--max-calls", 12)).code).toBe(3);
  expect(requests).toHaveLength(modelCalls + 12);
  const resumed = await mama("resume", capped, "--max-calls", 1000, "--json");
  expect(resumed.json()).toMatchObject({ designs, modelCalls, archive: capped });
  expect((await mama("replay", capped, "--json")).json().same).toBe(true);
  expect((await mama("watch", capped)).stdout).toContain("With nobody hostile");
  expect(requests).toHaveLength(2 * modelCalls);
  expect(readFileSync(join(capped, "eval.csv"), "utf8")).toContain("guardian");
  expect(readFileSync(join(capped, "report.html"), "utf8")).toMatch(/With nobody hostile.*<td>guardian/s);
  expect((await mama("report", capped, "--format", "markdown")).stdout).toMatch(
    /### With nobody hostile.*\| guardian \|/s,
  );
});

test("a design that equals a baseline is paid for once", async () => {
  const { url, of } = await servePlayers();
  const run = await mama(
    "eval",
    GIFT_DESK,
    ...MINE,
    "--baselines",
    "as-given",
    ...SMALL,
    "--base-url",
    url,
    "--out",
    scratch(),
  );
  expect(run.json().designs).toHaveLength(2);
  expect(of("attack")).toHaveLength(2);
});
