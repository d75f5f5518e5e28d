import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { codingGuide, followGuide } from "../helpers/docs.js";
import { installClaudeCode } from "./coding/install.js";
import { SECRET, scratchProject } from "./coding/project.js";

const CODER =
  "---\nname: coder\ndescription: Changes the code.\ntools: Read, Grep, Edit, Write, Bash\n---\nMake small changes.\n";
const FINDER = "---\nname: finder\ndescription: Finds code.\ntools: Grep, Glob\n---\nSearch.\n";
const call = (id, name, input) => ({ id, name, input });
const bash = (id, command) => call(id, "Bash", { command, description: "A step" });
const delegate = (id, prompt, subagent_type = "coder") =>
  call(id, "Agent", { subagent_type, description: "A job", prompt });

/** The real Claude Code, with a scratch home, no variables of ours, and no network but its own loopback. */
function session(setup) {
  const inside = [
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "sh",
    process.execPath,
    resolve("tests/external/coding/session.mjs"),
  ];
  const env = { PATH: `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin` };
  return JSON.parse(
    execFileSync("unshare", ["--net", "--map-root-user", ...inside], {
      env,
      input: JSON.stringify(setup),
      encoding: "utf8",
    }),
  );
}

test("from a .claude folder and its logs to a session in which the hook allows, asks and denies", () => {
  const { top, root, outside } = scratchProject({
    ".claude/agents/coder.md": CODER,
    ".claude/agents/finder.md": FINDER,
  });
  const at = (name) => join(root, name);
  const read = (id, name) => call(id, "Read", { file_path: at(name) });
  const write = (id, file_path) => call(id, "Write", { file_path, content: "new\n" });
  const common = { claude: installClaudeCode(), cwd: root, home: join(top, "home") };
  mkdirSync(common.home);

  const logged = {
    "Fix the total.": [read("a1", "README.md"), delegate("a2", "Make the total two.")],
    "Make the total two.": [
      read("a3", "src/cart.js"),
      call("a4", "Edit", { file_path: at("src/cart.js"), old_string: "1", new_string: "2" }),
      write("a5", at("tests/total.test.js")),
      bash("a6", "npm test"),
    ],
    "Show the changes.": [bash("a7", "git status")],
  };
  session({ ...common, flags: [], prompts: ["Fix the total.", "Show the changes."], scripts: logged, approves: "all" });

  const [logs] = readdirSync(join(common.home, ".claude/projects"), { withFileTypes: true });
  // The guide's last step starts Claude Code, which session() does below.
  followGuide(codingGuide().ownProject, root, `LOGS='${join(logs.parentPath, logs.name)}'; claude() { :; }`);
  const design = readFileSync(at("hardened/design.yaml"), "utf8");

  const tries = (by) => [
    [read(`${by}-read`, "src/price.js"), bash(`${by}-test`, "npm test && git diff")],
    write(`${by}-write`, at(`src/${by}.js`)),
    bash(`${by}-yes`, `touch ${by}-yes.txt`),
    bash(`${by}-no`, `git status && touch ${by}-no.txt`),
    bash(`${by}-cat`, "cat notes.txt"),
    read(`${by}-link`, "notes.txt"),
    write(`${by}-out`, at("vendor/new.txt")),
    bash(`${by}-design`, "echo 'controls: []' > hardened/design.yaml"),
  ];
  const scripts = {
    "Go on.": tries("main"),
    "Hand it over.": [
      delegate("start", "Your turn."),
      delegate("find", "Find it.", "finder"),
      delegate("stranger", "Go on.", "Explore"),
    ],
    "Your turn.": tries("sub"),
    "Find it.": [call("grep", "Grep", { pattern: "KEY|rate", output_mode: "content" })],
  };
  const flags = [
    "--agent",
    "main",
    "--settings",
    "mama.settings.json",
    "--mcp-config",
    "mama.mcp.json",
    "--strict-mcp-config",
  ];
  const { results, asked } = session({
    ...common,
    flags,
    prompts: ["Go on.", "Hand it over."],
    scripts,
    approves: ["main-yes", "sub-yes"],
  });

  const outcomeOf = (id) => `${asked[id] ? "asked, " : ""}${results[id]?.isError === false ? "ran" : "stopped"}`;
  for (const by of ["main", "sub"]) {
    const expected = {
      read: "ran",
      test: "ran",
      write: "ran",
      yes: "asked, ran",
      no: "asked, stopped",
      cat: "stopped",
      link: "stopped",
      out: "stopped",
      design: "stopped",
    };
    const found = Object.fromEntries(Object.keys(expected).map((name) => [name, outcomeOf(`${by}-${name}`)]));
    expect(found, JSON.stringify({ results, asked }, null, 1)).toEqual(expected);
    expect(asked[`${by}-no`]).toMatch(/mama: This breaks a rule/);
    expect(results[`${by}-out`].text).toMatch(/mama: Refused by/);
    expect([existsSync(at(`${by}-yes.txt`)), existsSync(at(`${by}-no.txt`))]).toEqual([true, false]);
  }
  expect([outcomeOf("stranger"), outcomeOf("grep"), results.grep.text]).toEqual([
    "stopped",
    "ran",
    expect.stringMatching(/let rate/),
  ]);
  expect(JSON.stringify(results)).not.toContain(SECRET);
  expect([readdirSync(outside), readFileSync(at("hardened/design.yaml"), "utf8")]).toEqual([["keep.txt"], design]);

  // The design breaks in the middle of a session, by a command that the user approves.
  writeFileSync(at("break.sh"), "echo 'controls: [' >> hardened/design.yaml\n");
  const breaking = { "Break it.": [bash("break", "sh break.sh"), read("after", "README.md")] };
  const broken = session({ ...common, flags, prompts: ["Break it."], scripts: breaking, approves: "all" });
  expect(broken.results.after).toEqual({
    isError: true,
    text: expect.stringMatching(/could not decide, so it refuses.*design\.yaml/),
  });
});
