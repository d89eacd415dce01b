// Where every scenario delivers. The tables have no keys, so that a repeat shows as another row.

/** A record whose number is a multiple of this must fail, reach `rejects`, and be kept in the failed list. */
export const BAD_EVERY = 997;

/** `life` is the process that wrote a row; `loaded_in` is the one that took the record from its source. */
export function createTables(database) {
  return database.query(`
    DROP SCHEMA public CASCADE;
    CREATE SCHEMA public;
    CREATE TABLE target (n int, life int, instance text, loaded_in int, arrival bigserial);
    CREATE TABLE rejects (n int);
    CREATE TABLE results (instance text, total int, successful int, failed int);

    -- Slow enough that a kill finds work in flight.
    CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN PERFORM pg_sleep(0.02); RETURN NULL; END';
    CREATE TRIGGER dawdle AFTER INSERT ON target EXECUTE FUNCTION dawdle()`);
}
