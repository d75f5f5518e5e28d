import { resolve } from "node:path";
import { objectOf } from "../../../support/json.js";
import { subagentLogsOf } from "../../logs/log-files.js";
import { readLogs } from "../../logs/logs.js";
import type { LogOptions } from "../../logs/options.js";
import { type Found, fileByFile, type ImportFormat, type InputFile } from "../found.js";
import { usableSchema } from "../schema.js";
import { toolList } from "./tool-list.js";

export const logs =
  (options: LogOptions): ImportFormat =>
  (unread) => {
    const byPath = new Map([...unread].map((file) => [resolve(file.path), file]));
    const partsOf = ({ path }: InputFile) => subagentLogsOf(path).flatMap((part) => byPath.get(resolve(part)) ?? []);
    for (const part of [...unread].flatMap(partsOf)) {
      unread.delete(part);
      unread.delete(byPath.get(resolve(part.path.replace(/\.jsonl$/, ".meta.json"))) ?? part);
    }
    const whole = (file: InputFile) => ({ ...file, text: [file, ...partsOf(file)].map(({ text }) => text).join("\n") });
    return fileByFile((file) => foundIn(whole(file), options))(unread);
  };

function foundIn(file: InputFile, options: LogOptions): Found[] {
  // What was parsed loosely may be a log in YAML, or in JSON with comments.
  const asJson = () => (file.value ? readLogs(file.path, JSON.stringify(file.value), options) : undefined);
  const asText = /\.md$/i.test(file.path) ? undefined : readLogs(file.path, file.text, options);
  const log = asText?.isWhole ? asText : (asJson() ?? asText);
  if (!log) return [];
  const tools = log.tools.map(({ parameters, ...tool }) => {
    // That no logged call had an argument does not show that the tool takes none.
    const hasArguments = Object.keys(objectOf(parameters?.properties)).length > 0 || parameters?.$ref;
    return { ...tool, parameters: hasArguments ? usableSchema(parameters) : undefined };
  });
  const notes = log.notes.map((note) => note.replace(`${file.path}: `, ""));
  const servers = toolList(new Set([file])).flatMap((list) => list.servers ?? []);
  return [
    {
      format: "logged conversations",
      file: file.path,
      tools,
      servers,
      tasks: log.tasks,
      inferred: log.inferred,
      loggedTeam: log.team,
      notes,
    },
  ];
}
