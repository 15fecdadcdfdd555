import { sqlFunction } from './sql-function.js';
import { ENDED } from './task-row.js';

const PINNED = 'SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off';
/** Each statement after this sees all that the lock's last holder committed. */
const LOCK_KEY = `PERFORM pg_advisory_xact_lock(hashtextextended('permits ' || of_key, 0))`;

/**
 * Whether the granted permit `p` still counts. One that is in use lasts as long as its execution's lease, and for one
 * lease after its task came to rest, since a canceled step may still be running. An unused one lasts while its task is
 * on its way to a slot.
 */
export const isLive = (leaseMs: string): string => `EXISTS (
  SELECT FROM rookery.tasks t WHERE t.id = p.task_id AND CASE
    WHEN p.fence IS NOT NULL THEN
      t.fence = p.fence AND (t.worker IS NOT NULL OR t.updated_at > now() - ${leaseMs} * interval '1 ms')
    ELSE t.state NOT IN ${ENDED} AND (t.lease_until IS NOT NULL OR EXISTS (SELECT FROM rookery.wakeups WHERE task_id = t.id))
  END OFFSET 0
)`;

/**
 * Drops a key's dead permits, and that of the execution that has `finished`, if one is named. Then it grants permits in
 * turn up to the limit, and wakes their tasks. It counts the granted ones, since turns are not in commit order.
 */
export const GRANT_PERMITS = sqlFunction(
  'grant_permits',
  `(of_key uuid, lease_ms integer, finished uuid, finished_fence integer) RETURNS void LANGUAGE plpgsql ${PINNED} AS $$
  DECLARE
    taken integer;
    waiter rookery.permits;
  BEGIN
    ${LOCK_KEY};
    DELETE FROM rookery.permits p WHERE key = of_key AND granted
      AND (task_id = finished AND fence = finished_fence OR NOT ${isLive('lease_ms')});
    SELECT count(*) INTO taken FROM rookery.permits WHERE key = of_key AND granted;
    LOOP
      SELECT * INTO waiter FROM rookery.permits WHERE key = of_key AND NOT granted ORDER BY turn, task_id LIMIT 1;
      EXIT WHEN NOT FOUND OR taken >= waiter.most;
      IF EXISTS (SELECT FROM rookery.tasks WHERE id = waiter.task_id AND state NOT IN ${ENDED}) THEN
        UPDATE rookery.permits SET granted = true WHERE task_id = waiter.task_id;
        INSERT INTO rookery.wakeups VALUES (waiter.task_id, waiter.agent);
        PERFORM pg_notify('wakeups:' || waiter.agent, '');
        taken := taken + 1;
      ELSE
        DELETE FROM rookery.permits WHERE task_id = waiter.task_id;
      END IF;
    END LOOP;
  END $$`,
);

/**
 * Gives an execution its task's permit, or else has the task wait for one. A tenant's request goes one turn behind that
 * tenant's last, so tenants that share a key alternate. Calling it again for the same execution changes nothing.
 */
export const ACQUIRE_PERMIT = sqlFunction(
  'acquire_permit',
  `(of_key uuid, lease_ms integer, task uuid, task_fence integer, at_most integer) RETURNS boolean
  LANGUAGE plpgsql ${PINNED} AS $$
  DECLARE
    asker record;
    first_turn bigint;
    last_turn bigint;
    has_room boolean;
  BEGIN
    PERFORM ${GRANT_PERMITS.name}(of_key, lease_ms, NULL, NULL);
    SELECT agent, tenant INTO asker FROM rookery.tasks WHERE id = task AND fence = task_fence AND worker IS NOT NULL;
    IF NOT FOUND THEN RETURN false; END IF;

    -- Changed code may give a task another key.
    DELETE FROM rookery.permits WHERE task_id = task AND key <> of_key;
    UPDATE rookery.permits SET fence = CASE WHEN granted THEN task_fence END, most = at_most WHERE task_id = task
    RETURNING granted INTO has_room;
    IF FOUND THEN RETURN has_room; END IF;

    SELECT min(turn) INTO first_turn FROM rookery.permits WHERE key = of_key AND NOT granted;
    SELECT max(turn) INTO last_turn FROM rookery.permits WHERE key = of_key AND tenant = asker.tenant AND NOT granted;
    SELECT first_turn IS NULL AND count(*) < at_most INTO has_room FROM rookery.permits WHERE key = of_key AND granted;
    INSERT INTO rookery.permits (task_id, key, agent, tenant, most, turn, granted, fence) VALUES (
      task, of_key, asker.agent, asker.tenant, at_most, coalesce(last_turn + 1, first_turn, 0),
      has_room, CASE WHEN has_room THEN task_fence END
    );
    RETURN has_room;
  END $$`,
);
