import type { Hazard } from "../../hazards/kinds/all.js";
import { canonical, isObject, type Json, leavesOf } from "../../support/json.js";
import type { Design } from "../../system/design.js";
import type { Path } from "../../system/files/problems.js";

/** `was` and `now` are the items on either side. One that is added or removed has only one. */
type Change = { path: Path; was?: Json; now?: Json };

/**
 * The place in a design whose change most likely made a hazard worse: a control on its tools, then a grant of them, then
 * the reviewers and the graph, then anything. For what was removed, it is what now stands in its place.
 */
export function changedPlace(old: Design, design: Design, hazard: Hazard): Path | undefined {
  const tools = [hazard.tool, ...("from" in hazard ? [hazard.from] : [])];
  const isNamed = (leaf: Json) => tools.some((tool) => `${tool}.`.startsWith(`${leaf}.`));
  const isAbout = ({ was, now }: Change) => leavesOf([was ?? null, now ?? null]).some(isNamed);
  const isAdded = ({ now }: Change) => now !== undefined;

  const controls = changesIn(["controls"], old.controls, design.controls);
  const grants = design.agents.flatMap(({ name, tools }, index) => {
    const before = old.agents.find((agent) => agent.name === name)?.tools ?? [];
    return tools.flatMap((now, at) => (before.includes(now) ? [] : [{ path: ["agents", index, "tools", at], now }]));
  });
  const [likeliest] = [
    // A control that is only added takes no protection away.
    ...controls.filter((change) => change.was !== undefined && isAbout(change)),
    ...grants.filter(isAbout),
    ...changesIn(["reviewers"], old.reviewers, design.reviewers).filter(({ was }) => was !== undefined),
    ...changesIn(["edges"], old.edges, design.edges).filter(isAdded),
    ...(old.entry === design.entry ? [] : [{ path: ["entry"] }]),
    ...grants,
    ...controls,
  ];
  const path = likeliest?.path ?? differenceIn(old as Json, design as Json);
  // A list that is gone whole stood after the rest.
  const isGone = path?.length === 1 && path[0] === "controls";
  return isGone ? lastPlaceIn(design) : path;
}

function changesIn(path: Path, before: readonly unknown[], after: readonly unknown[]): Change[] {
  const [olds, news] = [before as Json[], after as Json[]];
  const [oldTexts, newTexts] = [olds.map(canonical), news.map(canonical)];
  const added = new Set([...news.keys()].filter((index) => !oldTexts.includes(newTexts[index] ?? "")));
  const changes = olds.flatMap((was, index): Change[] => {
    if (newTexts.includes(oldTexts[index] ?? "")) return [];
    const heir = [...added].find((at) => identityOf(news[at]) === identityOf(was));
    if (heir !== undefined && added.delete(heir))
      return [{ path: [...path, heir, ...(differenceIn(was, news[heir]) ?? [])], was, now: news[heir] }];
    const earlier = oldTexts.slice(0, index).findLast((text) => newTexts.includes(text));
    const next = earlier === undefined ? 0 : newTexts.indexOf(earlier) + 1;
    const last = news.length > 0 ? [news.length - 1, ...endOf(news.at(-1))] : [];
    return [{ path: [...path, ...(next < news.length ? [next] : last)], was }];
  });
  return [...changes, ...[...added].map((at) => ({ path: [...path, at], now: news[at] }))];
}

const identityOf = (item: Json | undefined) => canonical(isObject(item) ? [item.kind, item.tool, item.name] : null);

/** The first place in `now` that is not as it was. Where something is only missing, the place that held it. */
function differenceIn(was: Json | undefined, now: Json | undefined): Path | undefined {
  if (canonical(was ?? null) === canonical(now ?? null)) return undefined;
  if (Array.isArray(was) && Array.isArray(now)) {
    const index = now.findIndex((item) => !was.map(canonical).includes(canonical(item)));
    return index < 0 ? [] : [index, ...(differenceIn(was[index], now[index]) ?? [])];
  }
  if (!isObject(was) || !isObject(now)) return [];
  const key = Object.keys(now).find((one) => differenceIn(was[one], now[one]));
  return key === undefined ? [] : [key, ...(differenceIn(was[key], now[key]) ?? [])];
}

function endOf(value: Json | undefined): Path {
  const [key, inner] = (typeof value === "object" && value && Object.entries(value).at(-1)) || [];
  return key === undefined ? [] : [Array.isArray(value) ? Number(key) : key, ...endOf(inner)];
}

function lastPlaceIn({ agents, edges, reviewers }: Design): Path {
  const lists = Object.entries({ agents, edges, reviewers }).filter(([, list]) => list.length > 0);
  return endOf(Object.fromEntries(lists) as Json);
}
