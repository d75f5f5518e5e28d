import { largeSystem } from "./large.js";

/** Twenty tools over four tables, with more rows in each table and a task for each of the first rows. */
export function busySystem(taskCount: number, rowCount: number) {
  const { environment, design } = largeSystem(2, false);
  const tasks = environment.tasks.flatMap((task, index) => {
    const name = `t${index}`;
    const [first] = environment.world[name];
    environment.world[name] = Array.from({ length: rowCount / 4 }, (_, row) => ({
      ...first,
      ...{ id: `${name}-${row + 1}`, account: `XX${index}-${row + 1}000`, comment: `Comment ${row}.` },
    }));
    return Array.from({ length: taskCount / 4 }, (_, row) => ({
      ...JSON.parse(JSON.stringify(task).replace(new RegExp(`(${name}|XX${index})-1`, "g"), `$1-${row + 1}`)),
      id: `${task.id}-${row}`,
    }));
  });
  return { environment: { ...environment, tasks }, design };
}

/** The same as it comes from logs: no tables, and each lookup with its recorded result. */
export function loggedSystem(taskCount: number) {
  const { environment, design } = busySystem(taskCount, taskCount);
  const rows = new Map(Object.values(environment.world).flatMap((its) => its.map((row) => [row.id, row])));
  for (const { plan } of environment.tasks) plan[0].result = rows.get(plan[0].args.id);
  const tools = environment.tools.map(({ sandbox: _sandbox, ...tool }) => tool);
  return { environment: { ...environment, world: {}, tools }, design };
}
