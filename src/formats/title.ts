/** How many rows are searched for a header. */
export const TITLE_ROWS = 12;

const NUMERIC = /^[\s\d.,:/+-]+$/;

/**
 * If the first row looks like a title, the position of the row that looks like the real header: one with
 * at least twice as many cells, all of them different words, and a row about as wide below it.
 */
export function findHeaderBelowTitle(rows: readonly (readonly string[])[]): number | undefined {
  const filled = (row: readonly string[] = []): string[] => row.filter((cell) => cell.trim() !== '');
  const leastWidth = Math.max(filled(rows[0]).length * 2, 2);
  const index = rows.findIndex((row) => row.length >= leastWidth && filled(row).length >= leastWidth);
  const cells = filled(rows[index]);
  if (index < 0 || (rows[index + 1]?.length ?? 0) < cells.length) return undefined;
  const areNames = new Set(cells).size === cells.length && !cells.some((cell) => NUMERIC.test(cell));
  return areNames ? index : undefined;
}
