// Each request of a node is one statement, so that a node which stalls has no transaction open.

/** The advisory lock that puts an app's commits in one order, which is what makes conditions hold. */
const LOCK_COMMITS = "PERFORM pg_advisory_xact_lock('about'::regclass::oid::int, 1)";
/** Every running node shares this advisory lock, and work that needs the app stopped takes it alone. */
const APP_LOCK = "'about'::regclass::oid::int, 2";
/** For claims and leases, which a crash of the server ends anyway. */
const NO_SYNC = 'SET LOCAL synchronous_commit = off';

/** A session is alive for as long as its connection holds the advisory lock on its id. */
const SESSIONS = `
  CREATE FUNCTION has_ended(session bigint) RETURNS boolean LANGUAGE sql AS $$
    SELECT NOT EXISTS (
      SELECT FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 AND granted
      AND mode = 'ExclusiveLock' AND (classid::bigint << 32 | objid::bigint) = session) $$;

  -- Frees the leases and claims of ended sessions, after stopping whatever they still have under way.
  CREATE FUNCTION clear_sessions(own bigint) RETURNS void LANGUAGE plpgsql AS $$
  DECLARE ended bigint[] := ARRAY(SELECT id FROM sessions WHERE id = own OR has_ended(id));
  BEGIN
    IF ended = '{}' THEN RETURN; END IF;
    PERFORM pg_terminate_backend(pid) FROM pg_stat_activity, unnest(ended) id
      WHERE application_name = 'hinny ' || id AND usename = current_user AND id IS DISTINCT FROM own;
    ${LOCK_COMMITS};
    DELETE FROM sessions WHERE id = ANY (ended);
  END $$;

  CREATE FUNCTION begin_session(joining sessions, purpose text, transient bytea) RETURNS boolean
  LANGUAGE plpgsql AS $$
  -- Just after a restart of the server, nodes that seem to have gone are about to come back.
  DECLARE awaited boolean := now() < pg_postmaster_start_time() + interval '10 seconds'
    AND EXISTS (SELECT FROM sessions WHERE runs AND joined_at < pg_postmaster_start_time());
  BEGIN
    IF purpose = 'run' AND NOT pg_try_advisory_lock_shared(${APP_LOCK}) THEN RETURN false; END IF;
    IF purpose = 'alone' AND NOT pg_try_advisory_lock(${APP_LOCK}) THEN RETURN false; END IF;
    PERFORM pg_advisory_lock(joining.id);
    PERFORM clear_sessions(NULL);
    ${LOCK_COMMITS};
    IF transient IS NOT NULL AND NOT awaited AND NOT EXISTS (SELECT FROM sessions WHERE runs) THEN
      DELETE FROM entries WHERE space >= transient AND space < transient || '\\xff'::bytea;
    END IF;
    INSERT INTO sessions SELECT joining.*;
    RETURN true;
  END $$;`;

const TAKING = `
  CREATE FUNCTION claim(wanted bytea, most int, taker bigint, new_token bigint)
  RETURNS TABLE (id bigint, value bytea) LANGUAGE plpgsql AS $$
  BEGIN
    ${NO_SYNC};
    RETURN QUERY UPDATE queue_items item SET session = taker, token = new_token
      WHERE item.queue = wanted AND item.id = ANY (ARRAY(
        SELECT free.id FROM queue_items free WHERE free.queue = wanted AND free.session IS NULL
        ORDER BY free.id LIMIT most FOR UPDATE SKIP LOCKED))
      RETURNING item.id, item.value;
  END $$;

  CREATE FUNCTION acquire(wanted bytea, taker bigint, new_token bigint) RETURNS boolean
  LANGUAGE plpgsql AS $$
  BEGIN
    ${NO_SYNC};
    INSERT INTO leases VALUES (wanted, taker, new_token) ON CONFLICT DO NOTHING;
    RETURN FOUND;
  END $$;`;

/** Applies a group of commits, each whole or not at all. Returns the changes that refused theirs. */
const COMMITTING = `
  CREATE TYPE change AS (
    position int, kind text, name bytea, key bytea, long_key bytea, value bytea, number bigint, token bigint);

  CREATE FUNCTION apply_commits(
    commits int[], kinds text[], names bytea[], keys bytea[], long_keys bytea[], vals bytea[],
    numbers bigint[], tokens bigint[]) RETURNS SETOF int LANGUAGE plpgsql AS $$
  DECLARE changes change[]; c change; holds boolean;
  BEGIN
    ${LOCK_COMMITS};
    FOR changes IN
      SELECT array_agg((n - 1, kind, name, key, long_key, value, number, token)::change ORDER BY n)
      FROM unnest(commits, kinds, names, keys, long_keys, vals, numbers, tokens)
        WITH ORDINALITY AS given (commit_number, kind, name, key, long_key, value, number, token, n)
      GROUP BY commit_number ORDER BY commit_number
    LOOP
      BEGIN
        FOREACH c IN ARRAY changes LOOP
          holds := true;
          CASE c.kind
          WHEN 'enqueue' THEN
            INSERT INTO queue_items (queue, value) VALUES (c.name, c.value);
          WHEN 'ack' THEN
            DELETE FROM queue_items WHERE queue = c.name AND id = c.number AND token = c.token;
            holds := FOUND;
          WHEN 'add' THEN
            INSERT INTO counters VALUES (c.name, c.key, c.number)
            ON CONFLICT (counter_group, name) DO UPDATE SET amount = counters.amount + excluded.amount;
          WHEN 'put' THEN
            INSERT INTO entries VALUES (c.name, c.key, c.long_key, c.value, c.number)
            ON CONFLICT (space, place) DO UPDATE SET value = excluded.value, updated_at = excluded.updated_at;
          WHEN 'remove' THEN
            DELETE FROM entries WHERE space = c.name AND place = c.key;
          WHEN 'hold' THEN
            holds := EXISTS (SELECT FROM leases WHERE name = c.name AND token = c.token);
          WHEN 'expect' THEN
            holds := (SELECT value FROM entries WHERE space = c.name AND place = c.key)
              IS NOT DISTINCT FROM c.value;
          WHEN 'clear' THEN
            DELETE FROM entries WHERE space = c.name;
          WHEN 'clear-counters' THEN
            DELETE FROM counters WHERE counter_group = c.name;
          WHEN 'purge' THEN
            DELETE FROM queue_items WHERE queue = c.name;
          WHEN 'release-claim' THEN
            UPDATE queue_items SET session = NULL WHERE queue = c.name AND id = c.number AND token = c.token;
          WHEN 'release-lease' THEN
            DELETE FROM leases WHERE name = c.name AND token = c.token;
          END CASE;
          IF NOT holds THEN RAISE SQLSTATE 'HN001'; END IF;
        END LOOP;
      EXCEPTION WHEN SQLSTATE 'HN001' THEN
        RETURN NEXT c.position;
      END;
    END LOOP;
  END $$;`;

export const ROUTINES: string = SESSIONS + TAKING + COMMITTING;
