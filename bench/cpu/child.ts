import { type Client, CONCURRENCY } from "./client.js";

// One measurement of one client. It has the process to itself, so that all the CPU time and memory are its own.

export type Spent = { cpuMs: number; wallMs: number; peakMegabytes: number };

const [module = "", url, episodes] = process.argv.slice(2);
const { client }: { client: Client } = await import(module);

const warmUp = await client(`${url}/warm-up/v1`);
const play = await client(`${url}/v1`);
await warmUp(CONCURRENCY);

const [cpuBefore, start] = [process.cpuUsage(), performance.now()];
await play(Number(episodes));
const { user, system } = process.cpuUsage(cpuBefore);
const spent: Spent = {
  cpuMs: (user + system) / 1000,
  wallMs: performance.now() - start,
  peakMegabytes: process.resourceUsage().maxRSS / 1024,
};
console.log(JSON.stringify(spent));
