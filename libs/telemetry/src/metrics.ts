import { setTimeout as sleep } from 'node:timers/promises';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { processMetrics } from './process-metrics.js';

const SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600, 3600];
/** A database that hangs must not cost an operator the rest of the metrics. */
const READ_TIMEOUT_MS = 2000;

interface Reader {
  read(): void | Promise<void>;
  pending?: Promise<void>;
}

/** One app's metrics. No label takes a caller's text. */
export class Metrics {
  readonly contentType = Registry.PROMETHEUS_CONTENT_TYPE;
  private readonly registry = new Registry();
  private readonly included: Registry[] = [];
  private readonly readers: Reader[] = [];

  readonly tasks = this.counter('tasks', 'Tasks that ended or began to wait.', ['agent', 'skill', 'state']);
  readonly taskDuration = this.seconds('task', 'From a message to its outcome, the queue included.', [
    'agent',
    'skill',
    'binding',
    'state',
  ]);
  readonly refusals = this.counter('refusals', 'Requests answered with an error, by its HTTP status.', [
    'binding',
    'status',
  ]);
  readonly takeovers = this.counter('takeovers', 'Tasks taken from a replica that went silent.', ['agent']);
  readonly setApart = this.counter('tasks_set_apart', 'Suspects of a crash that were put in smaller groups.', [
    'agent',
  ]);
  readonly uncaught = this.counter('uncaught_errors', 'Tasks failed by an error that nothing caught.', [
    'agent',
    'skill',
  ]);
  readonly heldBack = this.counter('tasks_held_back', 'Tasks parked by a limit on their key.', ['agent', 'skill']);
  readonly blocked = this.counter('blocked_seconds', 'Time in long blocks of the event loop.', ['agent', 'skill']);
  readonly running = this.gauge('tasks_running', 'Runs in this process.', ['agent']);
  readonly queued = this.gauge('tasks_queued', 'Tasks that no replica has room for yet.', ['agent']);
  readonly queueWait = this.gauge('queue_wait_seconds', 'How long the oldest queued task has waited.', ['agent']);
  readonly unrunnable = this.gauge('tasks_unrunnable', 'Queued tasks that need other code than this replica has.', [
    'agent',
  ]);
  readonly waiting = this.gauge('tasks_waiting', 'Tasks that wait for an answer or an approval.', ['agent']);
  readonly parked = this.gauge('tasks_parked', 'Tasks that hold no lease until something wakes them.', ['agent']);
  readonly timerDelay = this.seconds('timer_delay', 'From the time at which a parked task is due until it runs.', [
    'agent',
  ]);
  readonly failedUndos = this.gauge('undos_failed', 'Tasks with a step that could not be undone.', ['agent']);

  readonly attempts = this.counter('call_attempts', 'First tries, retries and fallbacks.', ['agent', 'target', 'kind']);
  readonly callFailures = this.counter('call_failures', 'Attempts that gave no answer.', ['agent', 'target', 'reason']);
  readonly openBreakers = this.gauge('breakers_open', 'Instances that this process has stopped calling.', []);
  readonly instances = this.gauge('agent_instances', 'Registered instances, by their health.', ['agent', 'state']);

  readonly routed = this.counter('routing_decisions', 'Skills selected, by what chose them.', ['method']);
  readonly unrouted = this.counter('routing_rejections', 'Requests that no agent was found for.', ['reason']);

  readonly webhookBacklog = this.gauge('webhook_backlog', 'Webhooks that have events waiting.', ['agent']);
  readonly deliveries = this.counter('webhook_deliveries', 'Posts to webhooks.', ['outcome']);

  readonly undelivered = this.gauge('webhooks_undelivered', 'Webhooks with events that were given up.', ['agent']);

  readonly awaitingMemory = this.gauge('tasks_awaiting_memory', 'Queued tasks that this process has no room for.', []);
  private readonly capacity = this.gauge('capacity', 'How much there is of what tenants share.', ['capacity']);
  private readonly capacityUsed = this.gauge('capacity_used', 'How much of it is in use.', ['capacity']);
  private readonly capacityRefusals = this.counter('capacity_refusals', 'Times that work found no room in it.', [
    'capacity',
  ]);

  readonly tokens = this.counter('model_tokens', 'Tokens, as the model server counts them.', ['model', 'type']);
  readonly modelCost = this.counter('model_cost', 'What tokens cost, by MODEL_PRICES.', ['model']);
  readonly budgetRefusals = this.counter('budget_refusals', 'Calls of a model that a budget stopped.', ['agent']);
  readonly modelDuration = this.seconds('model', 'Requests to a model server.', ['model', 'operation', 'outcome']);

  readonly databaseUp = this.gauge('database_up', 'Whether PostgreSQL answered this scrape.', []);
  readonly connections = this.gauge('database_connections', "This process's pooled connections, and waits for one.", [
    'state',
  ]);

  /** Gauges are read when they are scraped, and so cost a task nothing. A reader that fails leaves them as they are. */
  onScrape(read: Reader['read']): void {
    this.readers.push({ read });
  }

  /** `capacity` is one of a few fixed names. Tenants are no label, since there may be any number of them. */
  watchCapacity(capacity: string, share: Record<'capacity' | 'used' | 'overdrawn' | 'refusals', number>): void {
    let counted = 0;
    this.onScrape(() => {
      this.capacity.set({ capacity }, share.capacity);
      this.capacityUsed.set({ capacity }, share.used + share.overdrawn);
      this.capacityRefusals.inc({ capacity }, share.refusals - counted);
      counted = share.refusals;
    });
  }

  include(registry: Registry): void {
    this.included.push(registry);
  }

  /** In Prometheus's text format. */
  async scrape(): Promise<string> {
    const readings = Promise.allSettled(this.readers.map(consult));
    await Promise.race([readings, sleep(READ_TIMEOUT_MS, undefined, { ref: false })]);
    return Registry.merge([this.registry, ...this.included, processMetrics()]).metrics();
  }

  private counter<Label extends string>(name: string, help: string, labelNames: Label[]): Counter<Label> {
    return new Counter({ name: `rookery_${name}_total`, help, labelNames, registers: [this.registry] });
  }

  private gauge<Label extends string>(name: string, help: string, labelNames: Label[]): Gauge<Label> {
    return new Gauge({ name: `rookery_${name}`, help, labelNames, registers: [this.registry] });
  }

  private seconds<Label extends string>(subject: string, help: string, labelNames: Label[]): Histogram<Label> {
    const name = `rookery_${subject}_duration_seconds`;
    return new Histogram({ name, help, labelNames, buckets: SECONDS, registers: [this.registry] });
  }
}

/** Scrapes that overlap share one reading. */
async function consult(reader: Reader): Promise<void> {
  await (reader.pending ??= Promise.resolve(reader.read()).finally(() => (reader.pending = undefined)));
}
