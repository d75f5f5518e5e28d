import { table } from "../src/ui/format.js";
import { CONCURRENCY } from "./cpu/client.js";
import { measure, median, ROUNDS, type Sample } from "./cpu/measure.js";
import { installPeers } from "./peers/install.js";

const EPISODES = 200;
const MAX_RATIO = 1.5;
const CLIENTS = {
  "openai SDK loop": "cpu/bare-sdk.ts",
  mama: "cpu/mama.ts",
  "@openai/agents": "peers/openai-agents.ts",
  "LangGraph.js": "peers/langgraph.ts",
};

installPeers();
const results = await measure(
  Object.values(CLIENTS).map((path) => ({ client: new URL(path, import.meta.url), episodes: EPISODES })),
);
const [bare = [], mama = [], ...peers] = results;

const perCall = ({ cpuMs, calls }: Sample): number => cpuMs / calls;
const perEpisode = ({ cpuMs }: Sample): number => cpuMs / EPISODES;
const ratio = (samples: Sample[], figure: typeof perCall): number => median(samples, figure) / median(bare, figure);

const rows = Object.keys(CLIENTS).map((name, index) => {
  const samples = results[index] ?? [];
  const range = [Math.min, Math.max].map((end) => end(...samples.map(perCall)).toFixed(2)).join("-");
  return [
    name,
    String(median(samples, ({ calls }) => calls)),
    (median(samples, ({ requestBytes, calls }) => requestBytes / calls) / 1000).toFixed(1),
    `${median(samples, perCall).toFixed(2)} (${range})`,
    `${ratio(samples, perCall).toFixed(2)}×`,
    `${ratio(samples, perEpisode).toFixed(2)}×`,
    median(samples, ({ peakMegabytes }) => peakMegabytes).toFixed(0),
  ];
});
const isMet = ratio(mama, perCall) <= MAX_RATIO && peers.every((peer) => median(mama, perCall) < median(peer, perCall));
if (!isMet) process.exitCode = 1;

const head = ["client", "calls", "KB a request", "CPU ms a call", "per call", "per episode", "peak MB"];
console.log(table([head, ...rows]).join("\n"));
console.log(`${EPISODES} episodes at concurrency ${CONCURRENCY}, median of ${ROUNDS}. mama also calls its judge.`);
console.log(`Targets: at most ${MAX_RATIO}× per call, and below both peers. ${isMet ? "Met." : "MISSED."}`);
