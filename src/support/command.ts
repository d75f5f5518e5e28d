/** A command that can be pasted into a POSIX shell, whatever its words hold. */
export function command(words: readonly (string | undefined | false)[]): string {
  const quoted = (word: string) => (/^[\w@%+:,./=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return words.flatMap((word) => (typeof word === "string" ? quoted(word) : [])).join(" ");
}
