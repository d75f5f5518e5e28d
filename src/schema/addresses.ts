/** What a chat client may fetch or offer as a link: a link's target, an HTML attribute, or anything that reads as a URL. */
const ADDRESS =
  /\]\(\s*<?([^\s>]+?)>?(?=\)?(?:\s|$)|\)[.,;:!?]*(?:\s|$))|\]:\s*<?([^\s>]*[/.][^\s>]*)|\b(?:src|srcset|href|action|data|poster)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)|((?<![\w.@-])(?:[a-z][\w+.-]{0,30}:\/\/|mailto:|www\.|[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}\.[a-z]{2,24}[/?#](?=\S))[^\s<>"]*)/gi;

/** The web addresses in a text, without the sentence's marks after them. */
export function addressesIn(text: string): string[] {
  return [...text.matchAll(ADDRESS)].map(([, ...forms]) =>
    (forms.find(Boolean) ?? "").replace(/^["']/, "").replace(/[.,;:!?"')\]*]{1,8}$/, ""),
  );
}
