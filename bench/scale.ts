import { table } from "../src/ui/format.js";
import { measure, median, ROUNDS, type Sample } from "./cpu/measure.js";

const EPISODES = [100, 1000];
const FIGURES: { name: string; of: (sample: Sample) => number; maxRatio?: number }[] = [
  { name: "model calls", of: ({ calls }) => calls },
  { name: "wall ms", of: ({ wallMs }) => wallMs, maxRatio: 12 },
  { name: "CPU ms", of: ({ cpuMs }) => cpuMs, maxRatio: 12 },
  { name: "peak MB", of: ({ peakMegabytes }) => peakMegabytes, maxRatio: 2 },
];

const client = new URL("cpu/mama.ts", import.meta.url);
const [few = [], many = []] = await measure(EPISODES.map((episodes) => ({ client, episodes })));

const rows = FIGURES.map(({ name, of, maxRatio }) => {
  const [small, large] = [median(few, of), median(many, of)];
  if (maxRatio !== undefined && !(large / small <= maxRatio)) process.exitCode = 1;
  return [name, small.toFixed(0), large.toFixed(0), `${(large / small).toFixed(2)}×`, maxRatio ? `${maxRatio}×` : ""];
});
console.log(table([["episodes", ...EPISODES.map(String), "ratio", "at most"], ...rows]).join("\n"));
console.log(`Median of ${ROUNDS}. Targets: ${process.exitCode ? "MISSED." : "Met."}`);
