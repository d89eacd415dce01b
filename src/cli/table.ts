import { asPlainText } from './log-printer.ts';

const WIDEST_CELL = 100;

/** Columns that line up. Each cell is one line of plain text, cut short if it is long. */
export function table(headings: readonly string[], rows: readonly (readonly unknown[])[]): string {
  const lines = [headings, ...rows.map((row) => row.map(cell))];
  const widths = headings.map((_, column) =>
    lines.reduce((most, line) => Math.max(most, line[column]!.length), 0),
  );
  return lines
    .map((line) =>
      line
        .map((text, column) => text.padEnd(widths[column]!))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

/** Text as it is, and other data as JSON. */
export function shown(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2);
}

function cell(value: unknown): string {
  if (value === undefined || value === null) return '-';
  const text = asPlainText(
    shown(value)
      .slice(0, 10 * WIDEST_CELL)
      .replace(/\s+/g, ' '),
  );
  return text.length > WIDEST_CELL ? `${text.slice(0, WIDEST_CELL - 1)}…` : text;
}
