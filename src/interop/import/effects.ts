import { wordsIn } from "../../system/roles.js";
import type { FoundTool } from "./found.js";
import { wordsOfTool } from "./known-tools.js";

const words = (list: string) => new Set(list.split(" "));
const READS = words("get list search find read lookup look describe show view retrieve count fetch");
/** A description may open with these too. */
const TELLS = words("return give query check");
const DESTROYS = words(
  "delete remove drop destroy purge wipe erase terminate revoke pay transfer refund charge deploy uninstall truncate kill",
);
const CHANGES = words(
  "create add update set write edit send post put patch submit run exec execute cancel reset rotate replace move " +
    "mark save store upload publish approve grant buy book apply start stop restart enable disable logout modify insert " +
    "install unpublish rename subscribe unsubscribe activate deactivate unarchive reject assign clear flush reboot",
);
/** In a name these are as often nouns, as in `share_list`. A description that opens with one means the verb. */
const MAY_CHANGE = words("share invite archive merge push trigger close open join leave change import sync schedule");

const isChange = (word: string) => CHANGES.has(word) || DESTROYS.has(word);

export function soundsDestructive({ name, description }: FoundTool): boolean {
  return [...wordsOfTool(name), ...verbsOf(description)].some((word) => DESTROYS.has(word));
}

/** In `get_refund` the verb comes first and the rest are nouns; in `get_or_create_user` there is a second verb. */
export function soundsLikeChange(text: string): boolean {
  const parts = wordsOfTool(text);
  // `views` is a noun, though it loses its ending as every word does.
  const isPlural = (word: string) => new RegExp(`${word}s`, "i").test(text);
  const clauses = parts.join(" ").split(/ (?:and|or|then) /);
  return clauses.some((clause) => {
    const verb = clause.split(" ").find((word) => (READS.has(word) && !isPlural(word)) || isChange(word));
    return verb !== undefined && !READS.has(verb) && !(isPlural(verb) && parts.some((word) => READS.has(word)));
  });
}

/** Whether its description opens with a change, or goes on to one: "Gives the mail and marks it as read". */
export function isDescribedAsChange({ description }: FoundTool): boolean {
  return verbsOf(description).some((verb) => isChange(verb) || MAY_CHANGE.has(verb));
}

/** Whether its words say that it reads, and none says more. Silence is no evidence. */
export function soundsLikeRead(tool: FoundTool, by: "name" | "name or description"): boolean {
  // An operation with no words of its own is named and described by its method, which is what is in doubt.
  const isBare = /^(GET|HEAD) \//.test(tool.description ?? "");
  const [opening = ""] = isBare ? [] : verbsOf(tool.description);
  const name = isBare ? tool.name.replace(/^get_/, "") : tool.name;
  const named = wordsOfTool(name).filter((word) => !new RegExp(`${word}s`, "i").test(name));
  const isSaid = named.some((word) => READS.has(word)) || (by !== "name" && (READS.has(opening) || TELLS.has(opening)));
  return isSaid && !soundsLikeChange(tool.name) && !isDescribedAsChange(tool);
}

/** The words that open the clauses of the first sentence, without their endings. */
function verbsOf(description = ""): string[] {
  const [summary = ""] = description.split(/\.\s|\n/);
  const lead =
    /^(this (tool|method|endpoint|function|operation) |use (this |it )?(tool )?to |(will|permanently|also) )+/;
  const clauses = wordsIn(summary)
    .join(" ")
    .replace(/^thi /, "this ")
    .split(/ (?:and|or|then) /);
  return clauses
    .map((clause) => clause.replace(lead, "").split(" ")[0] ?? "")
    .map((verb) => verb.replace(/(?<=sh|ch|x)e$/, "").replace(/ie$/, "y"));
}
