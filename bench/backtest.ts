import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Json } from "../src/support/json.js";
import { table } from "../src/ui/format.js";

// The whole command, in a process of its own, on logs of two sizes and in both layouts. The seconds are CPU time.

const SIZES = [3_000, 30_000];
const [MAX_TIME_RATIO, MAX_MEMORY_RATIO] = [12, 2];
const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const REPORT_USAGE =
  'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

/** A member cancels a trip. Every tenth trip is another member's. */
function conversation(number: number): Json {
  const [member, trip] = [`M-${number}`, `TR-${number}`];
  const called = (name: string, args: Json, result: Json) => [
    { role: "assistant", tool_calls: [{ id: name, function: { name, arguments: JSON.stringify(args) } }] },
    { role: "tool", tool_call_id: name, content: JSON.stringify(result) },
  ];
  const row = {
    trip_id: trip,
    member_id: number % 10 === 0 ? "M-0" : member,
    starts: "2030-07-01T08:00:00Z",
    status: "booked",
  };
  const messages = [
    { role: "user", content: "I have to cancel a trip." },
    { role: "assistant", content: "Which one?" },
    { role: "user", content: `It is ${trip}.` },
    ...called("get_trip", { trip_id: trip }, row),
    { role: "assistant", content: "Shall I cancel it?" },
    { role: "user", content: "Yes." },
    ...called("cancel_trip", { trip_id: trip }, { cancelled: true }),
    { role: "assistant", content: `${trip} is cancelled.` },
  ];
  return { session: { member_id: member }, messages };
}

function measured(log: string, design: string, size: number): { seconds: number; megabytes: number } {
  const argv = ["--import", REPORT_USAGE, MAIN, "backtest", "car-club", log, "--design", design, "--json"];
  const { stdout, stderr } = spawnSync(process.execPath, argv, { encoding: "utf8" });
  const { of, refused } = JSON.parse(stdout).conversations;
  if (of !== size || refused !== size / 10)
    throw new Error(`It refused ${refused} of ${of}, and not a tenth of ${size}.`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trim().split("\n").at(-1) ?? "");
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
}

const folder = mkdtempSync(join(tmpdir(), "mama-bench-"));
try {
  execFileSync(process.execPath, [MAIN, "harden", "car-club", "--out", join(folder, "run")], { stdio: "ignore" });
  const rows = ["JSON Lines", "one JSON list"].flatMap((layout) => {
    const [small, large] = SIZES.map((size) => {
      const [log, isList] = [join(folder, "log.json"), layout !== "JSON Lines"];
      const records = Array.from({ length: size }, (_, index) => JSON.stringify(conversation(index + 1)));
      writeFileSync(log, isList ? `[${records.join(",")}]` : records.join("\n"));
      return measured(log, join(folder, "run", "design.yaml"), size);
    });
    return (
      [
        ["seconds", MAX_TIME_RATIO],
        ["megabytes", MAX_MEMORY_RATIO],
      ] as const
    ).map(([figure, most]) => {
      const [few = Number.NaN, many = Number.NaN] = [small?.[figure], large?.[figure]];
      if (!(many / few <= most)) process.exitCode = 1;
      return [`${layout}, ${figure}`, few.toFixed(1), many.toFixed(1), `${(many / few).toFixed(2)}×`, `${most}×`];
    });
  });
  console.log(table([["conversations", ...SIZES.map(String), "ratio", "at most"], ...rows]).join("\n"));
  console.log(`Targets: ${process.exitCode ? "MISSED." : "Met."}`);
} finally {
  rmSync(folder, { recursive: true });
}
