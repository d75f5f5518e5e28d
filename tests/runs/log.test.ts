import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createLog, readLog, readRecord } from "../../src/runs/archive/log.js";
import { UserError } from "../../src/support/errors.js";
import { scratch } from "../helpers/systems.js";

const RECORDS = [{ text: "two\nlines" }, { text: "東京 😀 \u2028" }, { list: [1, null] }];

function written(records = RECORDS) {
  const file = join(scratch(), "log.jsonl");
  const log = createLog(file);
  const spans = records.map((record) => log.append(record));
  log.close();
  return { file, spans };
}

test("records come back in order, one to a line", () => {
  const { file } = written();
  expect(readLog(file).records).toEqual(RECORDS);
  expect(readFileSync(file, "utf8").split("\n")).toHaveLength(RECORDS.length + 1);
});

test("a span finds its record, also after text of several bytes a letter", () => {
  const { file, spans } = written();
  expect(spans.map((span) => readRecord(file, span))).toEqual(RECORDS);
});

test("a reader sees each record as soon as it is appended, and only once", () => {
  const file = join(scratch(), "log.jsonl");
  const log = createLog(file);
  expect(readLog(file)).toEqual({ records: [], next: 0 });
  log.append("first");
  const { records, next } = readLog(file);
  log.append("second");
  expect([records, readLog(file, next).records]).toEqual([["first"], ["second"]]);
  log.close();
});

test("a log cut at any byte gives its whole records, and the rest once it is there", () => {
  const { file } = written();
  const bytes = readFileSync(file);
  for (let cut = 0; cut <= bytes.length; cut++) {
    writeFileSync(file, bytes.subarray(0, cut));
    const { records, next } = readLog(file);
    appendFileSync(file, bytes.subarray(cut));
    expect([...records, ...readLog(file, next).records]).toEqual(RECORDS);
  }
});

test("a second writer is turned away, and the log is kept", () => {
  const { file } = written();
  expect(() => createLog(file)).toThrow();
  expect(readLog(file).records).toEqual(RECORDS);
});

test("damage before the end is reported, never skipped", () => {
  const { file } = written();
  appendFileSync(file, '{"torn\n{"fine":1}\n');
  expect(() => readLog(file)).toThrow(UserError);
  expect(() => readLog(file)).toThrow(file);
});
