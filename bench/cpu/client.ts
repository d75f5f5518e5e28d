export const CONCURRENCY = 32;

/** Gets ready, which is not measured, and gives what plays that many episodes against the server. */
export type Client = (baseUrl: string) => Promise<(episodes: number) => Promise<void>>;

export async function playSideBySide(episodes: number, playOne: () => Promise<unknown>): Promise<void> {
  let left = episodes;
  const callPath = async (): Promise<void> => {
    while (left-- > 0) await playOne();
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, callPath));
}
