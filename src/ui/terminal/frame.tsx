import { Box } from "ink";
import { navigationLine, titleLine } from "./header.js";
import { dim, type Size } from "./kit/line.js";
import { Lines } from "./kit/lines.js";
import { PANE_GAP, type PaneRow, paneColumns } from "./panes.js";
import { headerAndStatusBarRows, type Screen } from "./screen.js";
import { statusBar } from "./status-bar.js";

const LEAST: Size = { columns: 24, rows: 5 };

export function Frame({ screen, columns, rows }: { screen: Screen } & Size) {
  if (columns < LEAST.columns || rows < LEAST.rows)
    return <Lines lines={[[dim("Too small.")], [dim("q quits.")]]} columns={columns} rows={rows} />;
  const header = [titleLine(screen), navigationLine(screen), [dim("─".repeat(columns))]];
  return (
    <>
      <Lines lines={header} columns={columns} rows={headerAndStatusBarRows(rows) - 1} />
      {screen.paneRows.map((paneRow) => (
        <Panes key={paneRow.name} paneRow={paneRow} columns={columns} />
      ))}
      <Lines lines={[statusBar(screen)]} columns={columns} rows={1} />
    </>
  );
}

function Panes({ paneRow: { panes, rows }, columns }: { paneRow: PaneRow; columns: number }) {
  return (
    <Box columnGap={PANE_GAP} height={rows}>
      {panes.map((lines, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a pane has no identity but its position
        <Lines key={index} lines={lines} columns={paneColumns(columns, panes.length)} rows={rows} />
      ))}
    </Box>
  );
}
