// Adds up vitest's JSON reports. A step that broke with no failing test still counts as a failure.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const [brokenSteps, folder] = process.argv.slice(2);
const reports = readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
const sum = (key) => reports.reduce((total, report) => total + report[key], 0);
for (const { name, assertionResults } of reports.flatMap(({ testResults }) => testResults))
  for (const { status, title } of assertionResults) if (status === "failed") console.log(`Failed: ${name}: ${title}`);
const failed = Math.max(sum("numFailedTests"), Number(brokenSteps));
console.log(`${sum("numPassedTests")} passed, ${failed} failed`);
process.exit(failed > 0 ? 1 : 0);
