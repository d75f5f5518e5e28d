import { toSafeLine } from "../../../support/text.js";

/** Not exported as a value, so that a template in our source is the only way to make one. */
class Markup {
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  toString(): string {
    return this.#source;
  }
}

export type { Markup };

/** `false` and `undefined` leave nothing, so that a part can be conditional. */
export type Interpolated = Markup | string | number | false | undefined | readonly Interpolated[];

/**
 * HTML or SVG in which every value is text, unless it is itself the result of `html`. A value may stand between tags
 * or in a quoted attribute. Never put foreign text in a `href`.
 */
export function html(template: TemplateStringsArray, ...values: Interpolated[]): Markup {
  const parts = template.map((part, index) => part.replace(/\n\s+/g, "\n") + render(values[index]));
  return new Markup(parts.join(""));
}

function render(content: Interpolated): string {
  if (content instanceof Markup) return content.toString();
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === false || content === undefined) return "";
  return toSafeLine(String(content)).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}
