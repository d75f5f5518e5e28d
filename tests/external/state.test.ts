import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { createServer as createTlsServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/guard/state/store.js";
import { expectAlike } from "../gateway/alike.js";
import { HONEST, REVIEWED, writeDesk } from "../gateway/desk.js";
import { clientsOf, HOST_TOKEN } from "../gateway/harness.js";
import { oddSystem, startOdd } from "../gateway/odd.js";
import { testStore } from "../guard/stores.js";
import { scratch } from "../helpers/systems.js";
import { start, startRedis } from "./processes.js";

async function startGateway(system, flags = [], { env = {}, before = [] } = {}) {
  const [program, ...args] = [
    ...before,
    process.execPath,
    "dist/cli/main.js",
    "gateway",
    system,
    "--port",
    "0",
    ...flags,
  ];
  const child = start(program, args, { MAMA_GATEWAY_TOKEN: HOST_TOKEN, ...env });
  await child.says("Ctrl-C");
  const url = /http:\/\/[\d.:]+/.exec(child.output)[0];
  return { child, url, ...clientsOf(url) };
}

testStore("Redis", async () => {
  const { url } = await startRedis();
  return async () => {
    const store = await openStore(url);
    onTestFinished(store.close);
    return store;
  };
});

test("with Redis, every way to the gate decides alike", async () => expectAlike(60, [(await startRedis()).url]));

test.each([
  ["Redis", 1],
  ["Redis", 20],
  ["a folder", 1],
  ["a folder", 20],
])(
  "two replicas on %s, racing in %i episodes through a kill -9, pass no cap and lose no admitted call",
  async (kind, count) => {
    const CAP = 120;
    const system = writeDesk([{ kind: "limit", tool: "refund", calls: CAP, per: "account", within: "24h" }]);
    const flags = ["--state", kind === "Redis" ? (await startRedis()).url : scratch()];
    const replicas = await Promise.all([startGateway(system, flags), startGateway(system, flags)]);
    const paths = await Promise.all(Array.from({ length: count }, async () => (await replicas[0].open()).path));
    const told = [];
    async function propose(replica, index) {
      const body = { agent: "billing", tool: "refund", args: HONEST };
      const reply = await replica.send("POST", `${paths[index % count]}/calls`, body).catch(() => undefined);
      if (reply?.outcome === "allowed" && told.push(reply.call) === CAP / 3) void replicas[0].child.stop("SIGKILL");
      return reply;
    }
    const replies = await Promise.all(
      Array.from({ length: 200 }, (_, index) => propose(replicas[Math.floor(index / 20) % 2], index)),
    );
    expect(replies).toContain(undefined);

    replicas[0] = await startGateway(system, flags);
    await Promise.all(Array.from({ length: 200 }, (_, index) => propose(replicas[index % 2], index)));
    for (const replica of replicas) {
      const decisions = await Promise.all(
        paths.map(async (path) => (await replica.send("GET", `${path}/decisions`)).decisions),
      );
      const admitted = decisions.flat().flatMap(({ outcome, call }) => (outcome === "allowed" ? call : []));
      expect(admitted).toEqual(expect.arrayContaining(told));
      // The killed replica may have counted one call that it had not admitted yet.
      expect([CAP - 1, CAP]).toContain(admitted.length);
    }
  },
);

test("one replica answers the review that another waits for, and none decides while Redis is away", async () => {
  const { url, server } = await startRedis();
  const system = writeDesk([REVIEWED]);
  const [one, other] = await Promise.all([0, 1].map(() => startGateway(system, ["--state", url])));
  const listed = other.send("GET", "/reviews?wait=30");
  const { path, propose } = await one.open();
  const waiting = one.send("GET", `${path}/calls/${(await propose("billing", "refund", HONEST)).call}?wait=30`);
  await other.send("POST", `/reviews/${(await listed).reviews[0].id}`, { approved: true });
  expect((await waiting).outcome).toBe("allowed");
  await server.stop("SIGKILL");
  expect([(await propose("triage", "get_order")).status, (await fetch(`${one.url}/health`)).status]).toEqual([
    503, 503,
  ]);
  expect(one.child.output).not.toContain("hunter2");
});

test("rediss:// names its host to the server", async () => {
  const names = [];
  const server = createTlsServer({ SNICallback: (name, done) => done(new Error(`Seen ${names.push(name)}.`)) });
  await once(server.listen(0, "localhost"), "listening");
  onTestFinished(() => void server.close());
  await expect(openStore(`rediss://localhost:${server.address().port}`)).rejects.toMatchObject({ code: "no-state" });
  expect(names).toEqual(["localhost"]);
});

test.each(["one after another", "at once"])(
  "35 results of 5 MB, %s, leave a 256 MB heap and every episode alive",
  async (order) => {
    const { command, args } = (await startOdd("stdio")).config;
    const servers = join(scratch(), "mcp.json");
    writeFileSync(servers, JSON.stringify({ odd: { command, args } }));
    const gateway = await startGateway(oddSystem(), ["--servers", servers], {
      env: { NODE_OPTIONS: "--max-old-space-size=256" },
    });
    const [greedy, other] = [await gateway.open(), await gateway.open()];
    const sizes = [];
    for (let index = 0; index < 35; index++) {
      sizes.push(greedy.call("solo", "odd", { how: "5MB" }).then(({ content }) => content[0].text.length));
      if (order !== "at once") await sizes.at(-1);
    }
    expect(await Promise.all(sizes)).toEqual(Array(35).fill(5 * 2 ** 20));
    expect((await other.call("solo", "odd")).content[0].text).toBe("Done.");
  },
);

test("a log that runs out of room has only whole lines, and the call that it missed is not allowed", async () => {
  const log = join(scratch(), "log");
  const before = ["bash", "-c", 'trap "" XFSZ; ulimit -f 4; exec "$@"', "-"];
  const { propose } = await (await startGateway(writeDesk([]), ["--log", log], { before })).open();
  const statuses = [];
  for (const id of ["A-1", "x".repeat(5000), "A-2"])
    statuses.push((await propose("triage", "get_order", { id })).status);
  expect(statuses).toEqual([200, 500, 200]);
  const lines = readFileSync(log, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines.map(({ args }) => args.id)).toEqual(["A-1", "A-2"]);
});

test("spans join the caller's trace, hold no argument, and are sent before a clean exit", async () => {
  const batches = [];
  const collector = createServer(async (request, response) => {
    batches.push(await json(request));
    response.end("{}");
  });
  await once(collector.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void collector.close());
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}` };
  const gateway = await startGateway(writeDesk([]), [], { env });
  const traceId = "0af7651916cd43dd8448eb211c80319c";
  await fetch(`${gateway.url}${(await gateway.open()).path}/calls`, {
    method: "POST",
    headers: { authorization: `Bearer ${HOST_TOKEN}`, traceparent: `00-${traceId}-b7ad6b7169203331-01` },
    body: JSON.stringify({ agent: "billing", tool: "refund", args: HONEST }),
  });
  expect(await gateway.child.stop("SIGTERM")).toBe(0);
  const span = batches
    .flatMap((batch) => batch.resourceSpans[0].scopeSpans[0].spans)
    .find((one) => one.traceId === traceId);
  expect(span.name).toBe("POST /episodes/{id}/calls");
  expect(span.attributes).toContainEqual({ key: "gen_ai.tool.name", value: { stringValue: "refund" } });
  expect(JSON.stringify(batches)).not.toContain(HONEST.account);
});
