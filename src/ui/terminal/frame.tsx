import { Box } from "ink";
import { type Band, PANE_GAP, paneColumns } from "./bands.js";
import { footerLine, navigationLine, titleLine } from "./chrome.js";
import { dim, type Size } from "./kit/line.js";
import { Lines } from "./kit/lines.js";
import { chromeRows, type Scene } from "./scene.js";

const LEAST: Size = { columns: 24, rows: 5 };

export function Frame({ scene, columns, rows }: { scene: Scene } & Size) {
  if (columns < LEAST.columns || rows < LEAST.rows)
    return <Lines lines={[[dim("Too small.")], [dim("q quits.")]]} columns={columns} rows={rows} />;
  const header = [titleLine(scene), navigationLine(scene), [dim("─".repeat(columns))]];
  return (
    <>
      <Lines lines={header} columns={columns} rows={chromeRows(rows) - 1} />
      {scene.bands.map((band) => (
        <Panes key={band.name} band={band} columns={columns} />
      ))}
      <Lines lines={[footerLine(scene)]} columns={columns} rows={1} />
    </>
  );
}

function Panes({ band: { panes, rows }, columns }: { band: Band; columns: number }) {
  return (
    <Box columnGap={PANE_GAP} height={rows}>
      {panes.map((lines, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a pane has no identity but its place
        <Lines key={place} lines={lines} columns={paneColumns(columns, panes.length)} rows={rows} />
      ))}
    </Box>
  );
}
