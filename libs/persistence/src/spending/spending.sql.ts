import { sqlFunction } from '../commit/sql-function.js';
import { covers, lockTenant, periodOf, spentIn } from './budget-clauses.js';

/**
 * Neither function waits for the disk, which would hold the tenant's lock through a flush. A crash may lose a
 * reservation, and whoever settles waits for the disk afterwards.
 */
const UNFLUSHED = `set_config('synchronous_commit', 'off', true)`;

const COVERING = `b.tenant = _tenant AND ${covers('_subject', '_agent')} AND (b.per <> 'run' OR _run IS NOT NULL)`;

/**
 * Sets aside the most that a call can use, in every budget that covers it. The answer's length is cut to what the
 * budgets have left. If only other calls' reservations are in the way, the outcome is `wait`: those mostly shrink.
 *
 * A reservation lasts while its task keeps the fence and a lease, so the takeover after a crash frees it.
 */
export const RESERVE_BUDGET = sqlFunction(
  'reserve_budget',
  `(
    _id uuid, _tenant text, _subject text, _agent text, _task uuid, _run uuid, _fence integer,
    _input bigint, _output bigint, _input_price numeric, _output_price numeric, _timeout_ms double precision
  ) RETURNS TABLE (outcome text, budget text, output integer) LANGUAGE plpgsql SET jit = off AS $$
  DECLARE
    b rookery.budgets;
    used numeric;
    held numeric;
    per_input numeric;
    per_output numeric;
    allowed numeric := _output;
    affordable numeric := _output;
    tightest text;
    crowded text;
  BEGIN
    IF NOT EXISTS (SELECT FROM rookery.budgets x WHERE x.tenant = _tenant) THEN
      RETURN QUERY SELECT 'unlimited', NULL, NULL::integer;
      RETURN;
    END IF;
    PERFORM ${UNFLUSHED}, ${lockTenant('_tenant')};
    DELETE FROM rookery.budget_reservations r WHERE r.tenant = _tenant AND (
      r.id = _id OR r.expires_at < now() OR r.task_id IS NOT NULL AND NOT EXISTS (
        SELECT FROM rookery.tasks t WHERE t.id = r.task_id AND t.fence = r.fence AND t.lease_until IS NOT NULL OFFSET 0));

    outcome := 'unlimited';
    FOR b IN SELECT * FROM rookery.budgets x WHERE x.tenant = _tenant ORDER BY x.name LOOP
      CONTINUE WHEN NOT (${COVERING});
      outcome := 'reserved';
      per_input := CASE b.unit WHEN 'cost' THEN _input_price ELSE 1 END;
      per_output := CASE b.unit WHEN 'cost' THEN _output_price ELSE 1 END;
      IF per_input IS NULL THEN
        RETURN QUERY SELECT 'unpriced', b.name::text, NULL::integer;
        RETURN;
      END IF;

      SELECT p.spent INTO used FROM rookery.budget_periods p WHERE p.budget_id = b.id AND p.period = ${periodOf('_run')};
      IF NOT FOUND THEN
        used := ${spentIn('_run')};
        INSERT INTO rookery.budget_periods (budget_id, period, spent) VALUES (b.id, ${periodOf('_run')}, used);
      END IF;
      used := used + _input * per_input;
      IF used + least(_output, 1) * per_output > b.amount THEN
        RETURN QUERY SELECT 'exceeded', b.name::text, NULL::integer;
        RETURN;
      END IF;

      SELECT coalesce(sum(CASE b.unit WHEN 'cost' THEN r.cost ELSE r.tokens END), 0) INTO held
      FROM rookery.budget_reservations r
      WHERE r.tenant = _tenant AND ${covers('r.subject', 'r.agent')} AND (b.per <> 'run' OR r.run_id = _run);
      IF used + allowed * per_output > b.amount THEN
        allowed := floor((b.amount - used) / per_output);
        tightest := b.name;
      END IF;
      IF used + held + affordable * per_output > b.amount THEN
        affordable := coalesce(floor((b.amount - used - held) / nullif(per_output, 0)), -1);
        crowded := b.name || ' ' || ${periodOf('_run')};
      END IF;
    END LOOP;

    IF affordable < allowed THEN
      RETURN QUERY SELECT 'wait', crowded, NULL::integer;
      RETURN;
    END IF;
    IF outcome = 'reserved' THEN
      INSERT INTO rookery.budget_reservations VALUES (
        _id, _tenant, _subject, _agent, _task, _run, _fence, _input + allowed,
        _input * _input_price + allowed * _output_price, now() + _timeout_ms * interval '1 ms');
    END IF;
    RETURN QUERY SELECT outcome, tightest, allowed::integer;
  END $$`,
);

/** Records what a call used in place of its reservation. A second try with the same id changes nothing. */
export const SETTLE_USAGE = sqlFunction(
  'settle_usage',
  `(
    _id uuid, _tenant text, _issuer text, _subject text, _agent text, _task uuid, _run uuid,
    _model text, _input bigint, _output bigint, _cost numeric
  ) RETURNS void LANGUAGE plpgsql SET jit = off AS $$
  BEGIN
    PERFORM ${UNFLUSHED}, ${lockTenant('_tenant')};
    DELETE FROM rookery.budget_reservations WHERE id = _id;
    INSERT INTO rookery.model_usage (id, tenant, issuer, subject, agent, task_id, run_id, model, input_tokens, output_tokens, cost)
    VALUES (_id, _tenant, _issuer, _subject, _agent, _task, _run, _model, _input, _output, _cost)
    ON CONFLICT DO NOTHING;
    IF FOUND THEN
      UPDATE rookery.budget_periods p
      SET spent = p.spent + CASE b.unit WHEN 'cost' THEN coalesce(_cost, 0) ELSE _input + _output END
      FROM rookery.budgets b WHERE ${COVERING} AND p.budget_id = b.id AND p.period = ${periodOf('_run')};
    END IF;
  END $$`,
);
