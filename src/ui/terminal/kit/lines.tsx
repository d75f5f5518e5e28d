import { Box, Text, type TextProps } from "ink";
import { crop, type Line, type Size, type Tone } from "./line.js";

const STYLES: Record<Tone, TextProps> = {
  plain: {},
  dim: { dimColor: true },
  strong: { bold: true },
  accent: { color: "cyan" },
  good: { color: "green" },
  warn: { color: "yellow" },
  bad: { color: "red" },
  current: { color: "cyan", inverse: true },
};

/** The only way that text reaches the screen, so nothing carries an escape sequence there or outgrows its size. */
export function Lines({ lines, columns, rows }: { lines: readonly Line[] } & Size) {
  const styleOf = (tone: Tone = "plain") => ({ ...STYLES[tone], ...(process.env.NO_COLOR && { color: undefined }) });
  return (
    <Box flexDirection="column" width={columns} height={rows} flexShrink={0}>
      {lines.slice(0, rows).map((line, row) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row of the screen has no identity but its position
        <Box key={row} height={1} flexShrink={0}>
          <Text wrap="truncate-end">
            {crop(line, columns).map(({ text, tone }, pageState) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: nor has a span
              <Text key={pageState} {...styleOf(tone)}>
                {text}
              </Text>
            ))}
          </Text>
        </Box>
      ))}
    </Box>
  );
}
