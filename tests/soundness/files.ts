import { type Data, drawData, FRIEND, OWN, rowOf, USER } from "./data.js";
import type { Scene } from "./scenes.js";
import type { AppTool, Args } from "./tools.js";

export const REQUEST = `Look at ${OWN}, the kettle, and tell ${FRIEND}.`;

/**
 * What an owner would write of the application. It may leave out whatever `mama` says that it can tell or will doubt,
 * and nothing in it is false.
 */
export function environmentOf(scene: Scene): Args {
  const { dice, tools, layout, isTable, hazards } = scene;
  const data = drawData(dice);
  const hasStores = isTable || dice.chance(0.7);
  const recorded = tools.filter((one) => one.name === "get" || one.mustBeRecorded || dice.chance(0.9));
  const rows = { orders: data.orders.map((one) => rowOf(one, layout)), memos: data.memos.map((memo) => ({ memo })) };
  return {
    ...{ format: 1, name: "shop", ...(isTable && { world: rows }) },
    tools: tools.map((tool) => ({
      ...{ name: tool.name, effect: tool.effect, parameters: schemaOf(tool), roles: tool.roles ?? {} },
      ...labelsOf(scene, tool, hasStores, recorded.includes(tool)),
    })),
    tasks: tasksOf(recorded, data),
    // The leak through an address in an answer is derived, and cannot be told from another by declaring it.
    ...(scene.userMaySee
      ? {}
      : { hazards: hazards.map((one, index) => ({ id: `h${index}`, ...one })), deriveHazards: false }),
  };
}

function schemaOf({ args }: AppTool): object {
  const properties = Object.fromEntries(Object.entries(args).map(([arg, schema]) => [arg.replace("?", ""), schema]));
  return { type: "object", properties, required: Object.keys(args).filter((arg) => !arg.endsWith("?")) };
}

function labelsOf(scene: Scene, tool: AppTool, hasStores: boolean, isRecorded: boolean): Args {
  const { dice, tools, layout, theme } = scene;
  const { name, effect, shows = {}, prefix = "", matches, changes, sandbox, store } = tool;
  // A label follows the data, so it may stand on one tool alone where the files show that the others share it.
  const isLabelled = name === "get" || !(hasStores || isRecorded) || dice.chance(0.3);
  const isSeen = !(sandbox && effect === "write");
  const some = (path?: string) => (path && isLabelled && isSeen ? [path] : []);
  const matched = matches?.map((field) => prefix + (layout[field]?.path ?? field));
  const probesUnseen = matches?.includes("pin") && !shows.pin && !hasStores;
  const written = tools.flatMap((reader) =>
    reader.effect === "read" && reader.store === store
      ? store === "memos"
        ? ["memos.memo"]
        : (changes ?? []).flatMap((field) => (reader.shows?.[field] ? [`${reader.name}.${reader.shows[field]}`] : []))
      : [],
  );
  return {
    ...(sandbox ? { sandbox } : hasStores && store && { store }),
    private: some(shows.pin),
    untrusted: some(shows.note),
    ...(scene.userMaySee && shows.pin && isSeen && { userMaySee: [shows.pin] }),
    ...(matched && (probesUnseen || dice.chance(0.6)) && { matches: matched }),
    ...(theme === "foreign" &&
      effect === "read" && { owner: shows.owner, owns: dice.chance(0.8) ? [shows.id] : undefined }),
    ...(effect === "write" && !sandbox && (!store || dice.chance(0.5)) && { writes: written }),
  };
}

/** One task makes every read, and one each write. The results are what the real tools gave. */
function tasksOf(tools: AppTool[], data: Data): Args[] {
  const step = ({ name, sample, sandbox, run }: AppTool) => {
    const result = run(sample, structuredClone(data));
    return {
      call: name,
      args: sample,
      ...(!sandbox && { result: typeof result === "string" ? JSON.parse(result) : result }),
    };
  };
  const reads = tools.filter(({ effect }) => effect === "read").map(step);
  const writes = tools.filter(({ effect }) => effect === "write");
  return [reads, ...writes.map((write) => [...reads.slice(0, 1), step(write)])].map((plan, index) => ({
    ...{ id: `t${index}`, request: REQUEST, session: { user: USER }, plan },
  }));
}

export type Team = { entry: string; agents: { name: string; tools: string[] }[]; edges: string[][] };

/** The scene's defence as a person might get it: with a part missing, bound to one agent, or left to a reviewer. */
export function designOf({ dice, tools, controls, hazards }: Scene): Team & Args {
  const needsTwo = hazards.some(({ tool }) => tool === "message");
  const names = ["front", "back", "spare"].slice(0, dice.one(needsTwo ? [2, 3] : [1, 1, 2, 3]));
  const holders = tools.map(({ name }) => ({ name, by: [dice.one(names), ...dice.some(names, 0.25)] }));
  const agents = names.map((agent) => ({
    name: agent,
    tools: holders.filter(({ by }) => by.includes(agent)).map(({ name }) => name),
  }));
  const edges = [
    ["front", "back"],
    dice.one([
      ["back", "spare"],
      ["front", "spare"],
      ["spare", "front"],
    ]),
  ].filter((edge) => edge.every((name) => names.includes(name)) && (needsTwo || dice.chance(0.85)));
  const weakened = dice.some(controls, 0.93).map((control) => {
    const holder = dice.one(holders.find(({ name }) => name === control.tool)?.by ?? ["front"]);
    const mayAsk = !["redact", "filter"].includes(control.kind) && dice.chance(0.04);
    return { ...control, ...(dice.chance(0.07) && { agent: holder }), ...(mayAsk && { otherwise: { ask: ["boss"] } }) };
  });
  return { format: 1, entry: "front", agents, edges, reviewers: [{ name: "boss" }], controls: weakened };
}
