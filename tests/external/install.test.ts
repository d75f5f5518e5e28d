import { execFile } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";

const NODE_VERSIONS = [20, 24];
/** What a used checkout gathers, and no user needs. */
const LITTER = [
  "dist/gone/old.js",
  "dist/cli/old.js",
  "dist/index.js.map",
  "environments/agentdojo/__pycache__/bridge.pyc",
  "environments/agentdojo/.ruff_cache/entry",
];

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const entryPoints = Object.keys(manifest.exports).map((path) => manifest.name + path.slice(1));
const scratch = mkdtempSync(join(tmpdir(), "mama-install-"));
const app = join(scratch, "app");
const installed = join(app, "node_modules", manifest.name);
const nodes = new Map<number, string>();

// `npm run` hands down its own settings and the checkout's programs, and a user has neither.
const userEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
  ),
  PATH: process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.endsWith(".bin"))
    .join(delimiter),
};

async function run(program: string, args: string[], cwd = app, env = userEnv): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    error.message += error.stdout;
    throw error;
  });
  return stdout.trim();
}

/** From a copy, since packing builds, and other tests are using the checkout's build. */
async function pack(): Promise<string> {
  const copy = join(scratch, "checkout");
  const files = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], ".");
  for (const file of files.split("\0").filter(existsSync)) cpSync(file, join(copy, file));
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"));
  for (const file of LITTER) {
    mkdirSync(dirname(join(copy, file)), { recursive: true });
    writeFileSync(join(copy, file), "");
  }
  await run("npm", ["pack", "--pack-destination", scratch], copy);
  return join(scratch, `${manifest.name}-${manifest.version}.tgz`);
}

async function install(): Promise<void> {
  mkdirSync(app);
  writeFileSync(join(app, "package.json"), JSON.stringify({ type: "module" }));
  await run("npm", ["install", await pack(), "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"]);
}

async function findNodes(): Promise<void> {
  for (const major of NODE_VERSIONS) {
    const isRunning = process.version.startsWith(`v${major}.`);
    const fetched = ["--yes", "--prefer-offline", `node@${major}`, "-p", "process.execPath"];
    nodes.set(major, isRunning ? process.execPath : await run("npx", fetched, scratch));
  }
}

beforeAll(() => Promise.all([install(), findNodes()]));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("the package holds the build, the bundled data and the licence, and nothing else", () => {
  const files = readdirSync(installed, { recursive: true, encoding: "utf8" }).filter(
    (path) => !path.startsWith("node_modules") && statSync(join(installed, path)).isFile(),
  );
  const needed = /^(dist\/.*\.(js|d\.ts)|(environments|schemas|templates|configs)\/.*\.(yaml|json|py|txt))$/;
  expect(files.filter((path) => !needed.test(path)).sort()).toEqual(["LICENSE", "README.md", "package.json"]);
  expect(LITTER.filter((path) => files.includes(path))).toEqual([]);
});

test("every bundled data file is in the package", async () => {
  const data = await run("git", ["ls-files", "environments", "schemas", "templates", "configs"], ".");
  const missing = data.split("\n").filter((path) => !existsSync(join(installed, path)));
  expect(missing).toEqual(["environments/agentdojo/ruff.toml"]);
});

test("the types of every entry point pass a strict check, with the libraries' own included", async () => {
  const lines = entryPoints.map((name, index) => `export * as entry${index} from "${name}";`);
  const use = `import { loadSystem } from "${manifest.name}";\n// @ts-expect-error\nawait loadSystem(1);`;
  writeFileSync(join(app, "use.ts"), [...lines, use].join("\n"));
  const options = ["--strict", "--module", "nodenext", "--moduleResolution", "nodenext", "--skipLibCheck", "false"];
  expect(await run(resolve("node_modules/.bin/tsc"), [...options, "--noEmit", "use.ts"])).toBe("");
});

describe.each(NODE_VERSIONS)("on Node %i", (major) => {
  /** By the PATH, which is where the `mama` command finds its Node. */
  const onNode = (program: string, ...args: string[]) =>
    run(program, args, app, { ...userEnv, PATH: dirname(nodes.get(major) ?? "") + delimiter + userEnv.PATH });
  const mama = (...args: string[]) => onNode(join(app, "node_modules/.bin/mama"), ...args);

  test("mama harden travel writes a design and a report", async () => {
    expect(await onNode("node", "--version")).toMatch(`v${major}.`);
    const out = join(app, `travel-${major}`);
    await mama("harden", "travel", "--out", out);
    expect(readdirSync(out)).toEqual(expect.arrayContaining(["design.yaml", "report.html"]));
  });

  test.each(entryPoints)("%s imports", async (name) => {
    const names = await onNode(
      "node",
      "--input-type=module",
      "-e",
      `console.log(Object.keys(await import("${name}")).join())`,
    );
    expect(names).not.toBe("");
  });

  test("every module loads, so none needs a package that only developers have", async () => {
    // These start to work when they are loaded. What they import is among the others.
    const programs = [manifest.bin.mama, "dist/interop/hook/resident.js"];
    const modules = readdirSync(join(installed, "dist"), { recursive: true, encoding: "utf8" })
      .filter((path) => path.endsWith(".js") && !programs.includes(join("dist", path)))
      .map((path) => `import "./node_modules/${manifest.name}/dist/${path}";`);
    writeFileSync(join(app, "all.js"), modules.join("\n"));
    expect(await onNode("node", "all.js")).toBe("");
  });

  test("the queue's packages are left out, and a worker says how to add them", async () => {
    expect(["bullmq", "ioredis"].filter((name) => existsSync(join(app, "node_modules", name)))).toEqual([]);
    const queue = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    onTestFinished(() => void queue.close());
    await once(queue, "listening");
    await expect(
      mama("worker", "--queue", `redis://127.0.0.1:${(queue.address() as AddressInfo).port}`),
    ).rejects.toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/npm install bullmq\S* ioredis/),
    });
  });
});
