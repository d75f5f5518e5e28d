import { digest } from "../../support/seeds.js";

export type Renamed = { kind: "agent" | "tool" | "task"; from: string; to: string };
type Namer = { nameFor(kind: Renamed["kind"], name: string): string; renamed: Renamed[] };

const MAX_CHARS = 40;

/** Gives each name one spelling that the format takes and that no other has, even where letter case is ignored. */
export function namer(spell: (name: string) => string, reserved: readonly string[] = []): Namer {
  const taken = new Set(reserved.map((name) => name.toLowerCase()));
  const given = new Map<string, string>();
  const renamed: Renamed[] = [];

  function nameFor(kind: Renamed["kind"], from: string): string {
    const known = given.get(`${kind} ${from}`);
    if (known !== undefined) return known;
    const plain = spell(from.slice(0, MAX_CHARS));
    let to = plain;
    for (let tries = 0; taken.has(to.toLowerCase()); tries++)
      to = spell(`${plain} ${digest([from, tries]).slice(0, 4)}`);
    taken.add(to.toLowerCase());
    given.set(`${kind} ${from}`, to);
    if (to !== from) renamed.push({ kind, from, to });
    return to;
  }
  return { nameFor, renamed };
}

function joined(name: string, separator: string): string {
  const words = name.match(/[A-Za-z\d]+/g) ?? [];
  return (/^[A-Za-z]/.test(words[0] ?? "") ? words : ["x", ...words]).join(separator);
}

export const asSlug = (name: string) => joined(name, "-").toLowerCase();
export const asIdentifier = (name: string) => (/^[A-Za-z]\w*$/.test(name) ? name : joined(name, "_"));

export const PYTHON_KEYWORDS = `False None True and as assert async await break class continue def del elif else except
  finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/);

/** What YAML 1.1 reads as something other than text. */
export const YAML_WORDS = "true false null yes no on off y n".split(" ");
