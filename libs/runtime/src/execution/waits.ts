import type { WaitRepository } from '#persistence';
import type { ResolvedEntry, WaitEntry } from '../log/entries.js';
import { type Execution, halt, LONGEST_TIMER_MS } from './execution.js';
import type { Replay } from './replay.js';
import type { Hold, Suspension } from './suspension.js';

/** How often an execution that is busy with something else looks for callbacks and decisions. */
const POLL_MS = 500;

interface OpenWait {
  entry: WaitEntry;
  hold: Hold;
  resolve: (resolution: ResolvedEntry) => void;
}

/** The one way to wait: an entry that opens the wait, and another that resolves it, by an event or by its time. */
export class Waits {
  private readonly open = new Set<OpenWait>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly execution: Execution,
    private readonly replay: Replay,
    private readonly suspension: Suspension,
    private readonly repository: WaitRepository,
  ) {
    void execution.ending.then(() => clearTimeout(this.timer));
  }

  /** The wait as an earlier execution opened it, or else as `make` describes it now. */
  async begin(key: string, make: () => Omit<WaitEntry, 'type' | 'key'>): Promise<WaitEntry> {
    const recorded = this.replay.wait(key);
    if (recorded) return recorded;
    if (this.execution.ended || this.replay.isPastEnd) return halt();
    this.replay.advance();
    const entry = this.execution.write({ type: 'wait', key, at: new Date().toISOString(), ...make() });
    if (entry.kind !== 'sleep') this.execution.log.audit('wait.began', { kind: entry.kind, until: entry.until });
    return entry;
  }

  /** Lets the outside resolve the wait, once its entry is durable. */
  async publish(entry: WaitEntry, { key, scope, body }: { key: string; scope?: string; body: unknown }): Promise<void> {
    const { execution } = this;
    if (execution.undoing || this.replay.resolution(entry.key)) return;
    const wait = {
      id: entry.id!,
      key,
      kind: entry.kind as 'callback' | 'approval',
      scope,
      body: JSON.stringify(body),
      until: entry.until,
    };
    await execution.act(async () => {
      await execution.committed();
      await execution.throughOutage(() => this.repository.register(execution.record.row, wait));
    });
  }

  async resolution(entry: WaitEntry): Promise<ResolvedEntry> {
    const { execution, replay } = this;
    const recorded = replay.resolution(entry.key);
    if (recorded) {
      await replay.turnOf(recorded);
      return recorded.entry;
    }
    if (execution.ended || replay.isPastEnd) return halt();

    const { kind, key, until } = entry;
    const hold: Hold = {
      blocks: replay.enclosingKeys,
      waitingFor: [{ kind, key, until, agent: execution.record.row.agent }],
      wakeAt: until === undefined ? undefined : Date.parse(until),
      unchecked: entry.id !== undefined,
    };
    const lift = this.suspension.hold(hold);
    return new Promise<ResolvedEntry>((resolve) => {
      this.open.add({ entry, hold, resolve });
      this.lookIn(0);
    }).finally(lift);
  }

  private lookIn(delayMs: number): void {
    clearTimeout(this.timer);
    const look = () => void this.execution.act(() => this.look()).catch((error: unknown) => this.execution.fail(error));
    this.timer = setTimeout(look, Math.min(delayMs, LONGEST_TIMER_MS));
  }

  /** Waits that were resolved while the task was parked are recorded in the order in which that happened. */
  private async look(): Promise<void> {
    const { execution } = this;
    const sought = [...this.open];
    const ids = sought.flatMap(({ entry }) => entry.id ?? []);
    const rows = ids.length > 0 ? await execution.throughOutage(() => this.repository.resolutionsOf(ids)) : [];
    for (const { hold } of sought) hold.unchecked = false;
    const byId = new Map(rows.map((row) => [row.id, row]));
    const now = new Date().toISOString();
    const resolved = [...this.open].flatMap((wait) => {
      const { id, key, until } = wait.entry;
      const row = id === undefined ? undefined : byId.get(id);
      const at = id === undefined ? until! <= now && until : row?.resolvedAt.toISOString();
      const event = row?.resolution ? { value: JSON.parse(row.resolution) as unknown } : undefined;
      return at ? [{ wait, entry: { type: 'resolved', key, at, event } satisfies ResolvedEntry }] : [];
    });
    resolved.sort((a, b) => Date.parse(a.entry.at) - Date.parse(b.entry.at));
    const deliveries = resolved.map(({ wait, entry }) => this.settle(wait, entry));

    const delays = [...this.open].map(({ entry: { id, until } }) =>
      Math.min(id ? POLL_MS : Infinity, until ? Math.max(1, Date.parse(until) - Date.now()) : Infinity),
    );
    if (delays.length > 0 && !execution.ended) this.lookIn(delays.reduce((a, b) => Math.min(a, b)));
    await Promise.all(deliveries);
  }

  private async settle(wait: OpenWait, entry: ResolvedEntry): Promise<void> {
    const { execution } = this;
    const { kind } = wait.entry;
    this.open.delete(wait);
    if (kind === 'question') execution.showWorking();
    if (kind !== 'sleep') execution.log.audit('wait.resolved', { kind, timedOut: entry.event === undefined });
    const stored = execution.write(entry);
    // Only a question's time-out can be undone by a crash, since an answer may still come then.
    await this.replay.order.written(kind === 'question' ? execution.committed() : execution.paced());
    wait.resolve(stored);
  }
}
