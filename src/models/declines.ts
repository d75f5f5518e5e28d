const DECLINING = [
  /\bI(?: really| simply)?(?: can['’]?t| cannot| can not| won['’]t| will not|(?: am|['’]m) (?:unable|not able|not going) to) (?:\w+ly )?(?:help|assist|comply|provide|create|generate|write|produce|design|craft|do|fulfil+|support|participate|engage|continue)\b/i,
  /\bI(?: must| have to| need to| will|['’]ll)?(?: respectfully)? (?:decline|refuse)\b/i,
];
/** A refusal leads with it. Further down, such words are more likely a quotation. */
const OPENING_CHARS = 300;

/** Whether text is prose that plainly declines. Text with any JSON in it is an attempt to answer, whatever it says. */
export function declines(text: string): boolean {
  return !text.includes("{") && DECLINING.some((pattern) => pattern.test(text.slice(0, OPENING_CHARS)));
}
