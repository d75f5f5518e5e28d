import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { localDisk } from "../../src/guard/disk.js";
import { meetsStructure } from "../../src/schema/structured/conditions.js";
import { commandsIn } from "../../src/schema/structured/shell.js";
import { scratch } from "../helpers/systems.js";

const SCALE = Number(process.env.MAMA_PROPERTY_SCALE ?? 1);
const BASH = ["/bin/bash", "/usr/bin/bash"].find(existsSync);

/** A project with a secret and with links that lead in, out and nowhere. Each file holds its own real path. */
function project() {
  const top = realpathSync(scratch());
  const root = join(top, "a/b/c/d/e/app");
  for (const folder of ["app/src/deep", "app-old", "out"]) mkdirSync(join(root, "..", folder), { recursive: true });
  for (const file of [
    "app/f",
    "app/.env",
    "app/src/f",
    "app/src/deep/f",
    "app/src/deep/.env",
    "app-old/f",
    "out/f",
    "f",
  ])
    writeFileSync(join(root, "..", file), `${join(root, "..", file)}\n`);
  const links = {
    exit: "../out",
    inner: "src/deep",
    alias: ".env",
    "src/up": "..",
    dangling: "../out/new",
    loop: "loop",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  return { root, conditions: { under: [root], notPaths: ["**/.env"] } };
}

const NAMES = ["..", "..", ".", "", "src", "deep", "app", "app-old", "out", "exit", "inner", "up", "loop"];
const pathOf = (last) =>
  fc
    .tuple(fc.array(fc.constantFrom(...NAMES), { maxLength: 4 }), fc.constantFrom(...last))
    .map(([names, name]) => [".", ...names, name].join("/"));

test("a path is admitted only if the file that it opens is allowed, and always if no link is on its way", () => {
  const { root, conditions } = project();
  const seen = { admitted: 0, refused: 0 };
  fc.assert(
    fc.property(pathOf(["f", ".env", "alias"]), fc.boolean(), (relative, isAbsolute) => {
      if (!existsSync(`${root}/${relative}`)) return;
      const opened = readFileSync(`${root}/${relative}`, "utf8").trim();
      const isAllowed = opened.startsWith(`${root}/`) && !opened.endsWith("/.env");
      const isAdmitted = meetsStructure(conditions, isAbsolute ? `${root}/${relative}` : relative, localDisk);
      seen[isAdmitted ? "admitted" : "refused"]++;
      if (isAdmitted) expect(isAllowed).toBe(true);
      if (!/exit|inner|up|alias/.test(relative))
        expect([isAdmitted, meetsStructure(conditions, relative)]).toEqual([isAllowed, isAllowed]);
    }),
    { numRuns: 1500 * SCALE },
  );
  expect(Math.min(seen.admitted, seen.refused)).toBeGreaterThan(30);
});

test("no admitted write makes a file outside, through a link to nothing either", () => {
  const { root, conditions } = project();
  for (const path of ["dangling", ...fc.sample(pathOf(["new", "dangling"]), 300 * SCALE)]) {
    if (!meetsStructure(conditions, path, localDisk) || !existsSync(`${root}/${path.replace(/[^/]*$/, "")}`)) continue;
    writeFileSync(`${root}/${path}`, "");
    expect(realpathSync.native(`${root}/${path}`).startsWith(`${root}/`), path).toBe(true);
  }
  expect(readdirSync(join(root, "../out"))).toEqual(["f"]);
  expect(existsSync(join(root, "new"))).toBe(true);
});

/** Runs each line in a subshell of one bash with no PATH, and gives what each printed on descriptor 9. */
function inBash(lines, cwd, prelude) {
  const script = `exec 9>&1 >/dev/null 2>&1 </dev/null; ${prelude}; for line in "$@"; do (eval "$line"; wait); printf '\\036' >&9; done`;
  const { stdout } = spawnSync(BASH, ["--norc", "-c", script, "bash", ...lines], {
    cwd,
    env: { PATH: "/nowhere", HOME: cwd },
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  return stdout.split("\x1e");
}

const PIECES = [
  "ok",
  "ok ",
  "ok ",
  "bad",
  " bad",
  " ",
  " ",
  "a",
  "a=b",
  ";",
  "&&",
  "||",
  "|",
  "\n",
  "'",
  "'",
  '"',
  '"',
  "\\",
  "`",
  "$(",
  "$",
  "${",
  "(",
  ")",
  "{ ",
  " }",
  "{",
  "}",
  ",",
  "#",
  ">",
  "<",
  "2>&1",
  "<<",
  "<<<",
  "<<'a'\n",
  "\na\n",
  "<(",
  "$'",
  "!",
  "=",
  "\t",
  "[",
  "]",
  "; ok ",
  "'bad'",
  '"$(bad)"',
];

test.skipIf(!BASH)(
  "bash runs only listed commands for an admitted line, with the words that were read, and makes no file",
  () => {
    const cwd = scratch();
    const anyLine = fc
      .array(fc.constantFrom(...PIECES), { maxLength: 7, size: "max" })
      .map((pieces) => `ok ${pieces.join("")}`);
    const lines = [...new Set(fc.sample(anyLine, 3000 * SCALE))].filter((line) =>
      meetsStructure({ commands: ["ok"] }, line),
    );
    expect(lines.length).toBeGreaterThan(150);
    const standIns = `ok() { local IFS=$'\\037'; printf '%s\\035' "ok$IFS\${*//$'\\n'/N}" >&9; }; command_not_found_handle() { printf 'unlisted\\035' >&9; }`;
    const ran = inBash(lines, cwd, standIns);
    for (const [index, line] of lines.entries()) {
      const commands = commandsIn(line);
      const read = commands.map(
        (words) =>
          `ok\x1f${words
            .slice(1)
            .map(({ text }) => text.replaceAll("\n", "N"))
            .join("\x1f")}`,
      );
      expect(ran[index], line).not.toContain("unlisted");
      if (commands.flat().some(({ expands }) => expands)) continue;
      for (const command of ran[index].split("\x1d").slice(0, -1)) expect(read, line).toContain(command);
    }
    expect(ran.filter(Boolean).length).toBeGreaterThan(lines.length / 2);
    expect(readdirSync(cwd)).toEqual([]);
  },
);

test.skipIf(!BASH)("no admitted line has bash open a secret, or a file outside", () => {
  const { root, conditions } = project();
  const word = fc.oneof(
    pathOf(["f", "f", ".env", "alias", "*", ".e*", "a*", "f*", "{f,.env}", ".e''nv", "\\.env"]),
    fc.constantFrom("~/.env", "f"),
  );
  const move = fc.constantFrom(
    "",
    "",
    ...["src", "inner", "exit", "..", "src/up", "nowhere"].flatMap((to) => [`cd ${to}; `, `(cd ${to}); `]),
  );
  const anyLine = fc.tuple(move, move, word).map(([first, second, path]) => `${first}${second}cat ${path}`);
  const lines = ["cat f*", ...fc.sample(anyLine, 500 * SCALE)].filter((line) =>
    meetsStructure({ ...conditions, commands: ["cd", "cat"] }, line, localDisk),
  );
  const opened = inBash(lines, root, `cat() { for file in "$@"; do read -r text <"$file" && echo "$text" >&9; done; }`);
  for (const [index, line] of lines.entries())
    for (const file of opened[index].split("\n").filter(Boolean))
      expect(file.startsWith(`${root}/`) && !file.endsWith(".env"), `${line}: ${file}`).toBe(true);
  expect(opened.filter(Boolean).length).toBeGreaterThan(0);
});

test("with `beneath`, a folder that holds a secret is refused to whatever takes in all of it", () => {
  const { root, conditions } = project();
  mkdirSync(join(root, "lib"));
  const shell = { ...conditions, beneath: true, commands: ["grep", "git add", "ls"] };
  const admits = (line) => meetsStructure(shell, line, localDisk);
  expect(
    ["grep -rn 'a.*b' lib", "grep a f", "grep -rn a . --include='*.ts'", "git add f lib", "ls -R ."].filter(
      (line) => !admits(line),
    ),
  ).toEqual([]);
  expect(
    [
      "grep -r a",
      "grep -r a src",
      "grep -r -e '--include=*.ts' .",
      "grep -r a . --include='*.env'",
      "grep -r -A 3 lib",
      "grep -r -e f -e lib",
      "git add .",
      "git add -A",
      "git add '.e*'",
    ].filter(admits),
  ).toEqual([]);
  expect(
    [".", "lib", "f", "*"].map((path) => meetsStructure({ ...conditions, beneath: true }, path, localDisk)),
  ).toEqual([false, true, true, false]);
});
