#!/usr/bin/env node
const argv = process.argv.slice(2);

// `mama check | head` closes the pipe early, which is no error of ours.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

// A hook runs before every tool call, and has no time to load the other commands' flags.
const hook = argv[0] === "hook" ? await import("./commands/hook.js") : undefined;
const plain = hook?.plainHookCall(argv);
// A job runs much code a few thousand times each, and Node 20 spends a third of its CPU on optimising that too early.
// Later versions do not have this flag.
if (!hook && !argv.includes("--help") && process.versions.node.startsWith("20."))
  (await import("node:v8")).setFlagsFromString("--interrupt-budget=2000000");
// Its exit code 2 refuses the call, and a crash must do so too.
if (hook) process.on("uncaughtException", (error) => process.stderr.write(`${error}\n`, () => process.exit(2)));
const code =
  hook && plain ? await hook.run(...plain, process) : await (await import("./program.js")).runCli(argv, process);
process.exitCode = hook && code !== 0 ? 2 : code;
// After its deadline, a hook may still be waiting for something.
if (hook && code !== 0) process.stderr.write("", () => process.exit());
