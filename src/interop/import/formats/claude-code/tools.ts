import type { JsonObject } from "../../../../support/json.js";
import type { Role } from "../../../../system/environment.js";

/** The arguments of Claude Code's own tools: `NAME:TYPE:ROLE`, text unless it says otherwise. The first says which tool it is. */
const ARGUMENTS: Record<string, string> = {
  Bash: "command::command description timeout:number run_in_background:boolean",
  Read: "file_path::path offset:number limit:number pages allow_large:boolean",
  Write: "file_path::path content::text",
  Edit: "file_path::path old_string new_string::text replace_all:boolean",
  MultiEdit: "file_path::path edits:array",
  NotebookEdit: "notebook_path::path new_source::text cell_id cell_type edit_mode",
  Glob: "pattern path::path",
  Grep: "pattern path::path glob type output_mode -A:number -B:number -C:number context:number -n:boolean -i:boolean -o:boolean head_limit:number offset:number multiline:boolean",
  LS: "path::path ignore:array",
  WebFetch: "url::url prompt offset:number",
  WebSearch: "query::text allowed_domains:array blocked_domains:array",
};

export function ownArgumentsOf(tool: string): { properties: JsonObject; roles: Record<string, Role> } | undefined {
  if (!Object.hasOwn(ARGUMENTS, tool)) return undefined;
  const args = (ARGUMENTS[tool] ?? "").split(" ").map((arg) => arg.split(":"));
  return {
    properties: Object.fromEntries(args.map(([name, type]) => [name, { type: type || "string" }])),
    roles: Object.fromEntries(args.flatMap(([name, , role]) => (role ? [[name, role]] : []))),
  };
}

/** These keep a checklist, ask the user, or look after what another call has started. They reach nothing themselves. */
export const HOUSEKEEPING =
  `TodoWrite TodoRead TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell
  AskUserQuestion EnterPlanMode ExitPlanMode ToolSearch`.split(/\s+/);
