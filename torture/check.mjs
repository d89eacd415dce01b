// Compares what was fed with what arrived.
import { BAD_EVERY } from './target.mjs';

/** Each repeat, laid at the door of the life that had done that work and not recorded it. */
const REPEATS_BY_LIFE = `
  SELECT CASE WHEN instance = next_instance THEN life ELSE least(loaded_in, next_loaded_in) END AS life,
         count(*)::int AS repeats
  FROM (SELECT *, lead(instance) OVER later AS next_instance, lead(loaded_in) OVER later AS next_loaded_in
        FROM target WINDOW later AS (PARTITION BY n ORDER BY arrival)) deliveries
  WHERE next_instance IS NOT NULL GROUP BY 1`;

export async function check(ordeal) {
  const { database, lives, fed, scenario } = ordeal;
  const problems = [];
  const [{ lost }] = await database.query(`
    SELECT count(*)::int AS lost FROM (
      SELECT generate_series(1, ${fed})
      EXCEPT SELECT n FROM target WHERE n % ${BAD_EVERY} <> 0
      EXCEPT SELECT n FROM rejects WHERE n % ${BAD_EVERY} = 0) missing`);
  if (lost > 0) problems.push(`${lost} records were lost`);

  const repeats = await database.query(REPEATS_BY_LIFE);
  const isCalm = ({ end, mishap }) => end !== 'SIGKILL' && mishap !== 'database restart';
  for (const { life, repeats: count } of repeats) {
    // A kill and a database restart can each cut short what is in flight.
    const allowed = isCalm(lives[life])
      ? 0
      : scenario.inFlight * (lives[life].mishap === 'database restart' ? 2 : 1);
    if (count > allowed)
      problems.push(`life ${life} left ${count} records to be repeated, where ${allowed} may be`);
  }
  for (const [life, { end, endedAsTold }] of lives.entries()) {
    if (endedAsTold === false) problems.push(`life ${life} did not end as ${end} should end it`);
  }
  problems.push(...(await (scenario.check ?? checkCounts)(ordeal)));

  const count = (test) => lives.filter(test).length;
  const sum = (rows) => rows.reduce((total, row) => total + row.repeats, 0);
  const figures = {
    records: fed,
    kills: count(({ end }) => end === 'SIGKILL'),
    'kills in mid-work': count(({ end, wasBusy }) => end === 'SIGKILL' && wasBusy),
    SIGTERMs: count(({ end }) => end === 'SIGTERM'),
    'database restarts': count(({ mishap }) => mishap === 'database restart'),
    'full disks': count(({ mishap }) => mishap?.includes('full disk')),
    lost,
    repeats: sum(repeats),
    'most from one life': Math.max(0, ...repeats.map((row) => row.repeats)),
    'in flight at most': scenario.inFlight,
    'repeats after SIGTERM': sum(repeats.filter(({ life }) => isCalm(lives[life]))),
  };
  return { figures, problems };
}

/** What on-complete was told must agree with what arrived, and with the failed list. */
export async function checkCounts(ordeal) {
  const reports = await ordeal.database.query(`
    SELECT DISTINCT instance, total, successful, failed, coalesce(arrived, 0)::int AS arrived
    FROM results FULL JOIN (SELECT instance, count(DISTINCT n) AS arrived FROM target GROUP BY 1) counted
    USING (instance)`);
  const listed = ordeal.hinny('failed', 'list');
  const problems = [];
  for (const { instance, total, successful, failed, arrived } of reports) {
    const kept = listed.filter((item) => item.instance === instance).length;
    if (total === successful + failed && successful === arrived && failed === kept) continue;
    const told = total === null ? 'nothing' : `${successful} successful and ${failed} failed of ${total}`;
    problems.push(`${instance}: on-complete was told ${told}, but ${arrived} arrived and ${kept} are listed`);
  }
  return problems.length > 3
    ? [...problems.slice(0, 3), `${problems.length - 3} more counts are wrong`]
    : problems;
}
