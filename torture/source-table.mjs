/** A table of numbered rows. They are wide, so that a load takes several commits. Returns the feed. */
export async function createSourceTable(database) {
  await database.query('CREATE TABLE source (n int PRIMARY KEY, padding text)');
  return (from, to) =>
    database.query(`INSERT INTO source SELECT n, repeat('x', 800) FROM generate_series(${from}, ${to}) n`);
}
