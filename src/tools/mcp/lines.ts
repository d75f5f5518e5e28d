import { markNumbers } from "../../support/exact-numbers.js";

/** The most that one message of a server may hold. */
export const MAX_MESSAGE_BYTES = 16 * 2 ** 20;
/** The JSON-RPC error that stands in for a reply over that size. */
export const TOO_LARGE = -32413;

const EDGE_BYTES = 256;

/** Gathers one message. Of one that is too large it keeps only the two ends, where its id is. */
export function createMessageBuffer() {
  let chunks: Uint8Array[] = [];
  let bytes = 0;
  return {
    add(chunk: Uint8Array): void {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes <= MAX_MESSAGE_BYTES) return;
      const all = Buffer.concat(chunks);
      chunks = [Buffer.concat([all.subarray(0, EDGE_BYTES), all.subarray(-EDGE_BYTES)])];
    },
    /** Its text, with exact numbers. A reply that was too large becomes an error, so that only its own call fails. */
    take(): string {
      const [text, isWhole] = [new TextDecoder().decode(Buffer.concat(chunks)), bytes <= MAX_MESSAGE_BYTES];
      [chunks, bytes] = [[], 0];
      // In an event stream, only the data is JSON.
      const [, field = "", json] = /^(data:)?\s*([[{])?/.exec(text) ?? [];
      if (isWhole) return field || json ? markNumbers(text) : text;
      const id = ID_FIRST.exec(text)?.[1] ?? ID_LAST.exec(text)?.[1];
      const error = { code: TOO_LARGE, message: "The reply is too large." };
      return id === undefined ? "" : field + JSON.stringify({ jsonrpc: "2.0", id: Number(id), error });
    },
  };
}

const ID_FIRST = /^(?:data:)?\s*\{\s*(?:"jsonrpc"\s*:\s*"2\.0"\s*,\s*)?"id"\s*:\s*(\d+)\s*,/;
const ID_LAST = /"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;

/** Gives a function that takes a stream's chunks, and tells `onLine` each message in them. */
export function splitLines(onLine: (line: string) => void): (chunk: Uint8Array) => void {
  const message = createMessageBuffer();
  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, start)) {
      message.add(chunk.subarray(start, end));
      onLine(message.take());
      start = end + 1;
    }
    message.add(chunk.subarray(start));
  };
}
