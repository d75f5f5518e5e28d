import { memoize } from "../../support/collections.js";
import { library } from "./libraries.js";

/** A glob as it is matched against an absolute path. One that does not start at the root matches at any depth. */
export function anchored(glob: string): string {
  const plain = glob
    .replace(/^[A-Za-z]:[\\/].*/s, (path) => `/${path.replaceAll("\\", "/")}`)
    .replace(/(?<=.)\/$/, "/**");
  if (/^\/\*\*(\/|$)/.test(plain)) return plain.slice(1);
  return /^(\/|\*\*(\/|$))/.test(plain) ? plain : `**/${plain.replace(/^(~\/|(\.\.?\/)+)/, "")}`;
}

/** Letter case is ignored, as the disks of macOS and Windows ignore it. */
export function matchesGlob(path: string, glob: string): boolean {
  return matcherOf(glob)(path.normalize("NFC"));
}

const matcherOf = memoize((glob: string) => {
  const options = { dot: true, nocase: true, nonegate: true, windows: false };
  const whole = anchored(glob).normalize("NFC");
  // To the library, `keys/**` matches the folder itself, and `key*/**` does not.
  return library("picomatch")([whole, whole.replace(/(\/\*\*)+$/, "") || whole], options);
}, 5000);

const SPECIAL = /[*?[\]{}()!\\|+@]/;

/** The folder, or the file, that holds all that the glob can match. */
export function baseOf(glob: string): string {
  const segments = anchored(glob).split("/");
  const first = segments.findIndex((segment) => SPECIAL.test(segment));
  return (first < 0 ? segments : segments.slice(0, first)).join("/") || "/";
}

/** True only if `wide` matches every path that `narrow` does. */
export function coversGlob(wide: string, narrow: string): boolean {
  const coversSegment = (one: string, other: string) => {
    if (one === other) return true;
    if (SPECIAL.test((one + other).replaceAll("*", "")) || other.includes("**") || other === "") return false;
    // A star in `other` is then matched as a letter, which only a star in `one` can do.
    return matchesGlob(`/${other}`, `/${one}`);
  };
  const covers = ([one, ...ones]: string[], others: string[]): boolean => {
    if (one === undefined) return others.length === 0;
    if (one === "**") return covers(ones, others) || (others.length > 0 && covers([one, ...ones], others.slice(1)));
    return others[0] !== undefined && coversSegment(one, others[0]) && covers(ones, others.slice(1));
  };
  const segmentsOf = (glob: string) => anchored(glob).toLowerCase().split("/");
  const coversOne = (one: string, other: string) =>
    /[{([]/.test(one + other) ? anchored(one) === anchored(other) : covers(segmentsOf(one), segmentsOf(other));
  return choicesIn(narrow).every((other) => choicesIn(wide).some((one) => coversOne(one, other)));
}

/** The glob once for each choice in its first plain pair of braces. */
export function choicesIn(glob: string): string[] {
  const [, before = "", choices, after = ""] = /^([^{}]*)\{([\w.-]+(?:,[\w.-]+)+)\}(.*)$/.exec(glob) ?? [];
  return choices?.split(",").map((choice) => before + choice + after) ?? [glob];
}

/** False only if no name that a shell puts in place of `name`, which has stars, ends a path that the glob matches. */
export function mayEndIn(glob: string, name: string): boolean {
  if (choicesIn(glob).length > 1) return choicesIn(glob).some((one) => mayEndIn(one, name));
  if (/[{([]/.test(glob)) return true;
  const last = anchored(glob).split("/").at(-1) ?? "";
  const ends = (text: string) => {
    const pieces = text.toLowerCase().split(SPECIAL);
    return { start: pieces[0] ?? "", end: pieces.at(-1) ?? "" };
  };
  const [one, other] = [ends(last), ends(name)];
  // A shell's star matches no leading dot.
  if (one.start.startsWith(".") && !name.startsWith(".")) return false;
  return (
    (one.start.startsWith(other.start) || other.start.startsWith(one.start)) &&
    (one.end.endsWith(other.end) || other.end.endsWith(one.end))
  );
}

/** A path that the glob matches, if a plain one is easily made. It is relative unless the glob starts at the root. */
export function exampleOf(glob: string): string {
  return anchored(glob)
    .replace(/\{([^,{}]*)[^{}]*\}/g, "$1")
    .replace(/\[([^\]])[^\]]*\]/g, "$1")
    .replaceAll("**/", "")
    .replace(/\*+|\?/g, "x");
}
