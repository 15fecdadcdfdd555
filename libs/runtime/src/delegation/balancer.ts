import { LRUCache } from 'lru-cache';
import type { PeerInstance } from '#registry';

const FAILURES_TO_OPEN = 5;
const OPEN_MS = 2000;

interface Circuit {
  inFlight: number;
  failures: number;
  /** While its breaker is open, one request may try the instance after this time. */
  openUntil: number;
  pickedAt: number;
}

/** Spreads calls over an agent's instances, with a circuit breaker for each. */
export class Balancer {
  private readonly circuits = new LRUCache<string, Circuit>({ max: 10_000 });
  private picks = 0;

  get openBreakers(): number {
    return [...this.circuits.keys()].filter((url) => this.isOpen(url)).length;
  }

  /** The best instance, preferring those that this call has not tried. */
  pick(instances: PeerInstance[], tried: string[]): PeerInstance {
    if (instances.length === 1) return instances[0]!;
    const rank = ({ url, healthy }: PeerInstance): number[] => {
      const { inFlight, pickedAt } = this.circuitOf(url);
      return [Number(this.isOpen(url)), tried.lastIndexOf(url), Number(!healthy), inFlight, pickedAt];
    };
    const best = instances.reduce((a, b) => (isBefore(rank(b), rank(a)) ? b : a));
    this.circuitOf(best.url).pickedAt = ++this.picks;
    return best;
  }

  /** Whether the breaker lets a request through. A trial that it admits shuts out the others until its outcome. */
  admits(url: string): boolean {
    if (this.isOpen(url)) return false;
    const circuit = this.circuitOf(url);
    if (circuit.failures >= FAILURES_TO_OPEN) circuit.openUntil = performance.now() + OPEN_MS;
    return true;
  }

  /** Counts a request as in flight until the returned function is called. */
  occupy(url: string): () => void {
    const circuit = this.circuitOf(url);
    circuit.inFlight++;
    return () => circuit.inFlight--;
  }

  answered(url: string): void {
    this.circuitOf(url).failures = 0;
  }

  failed(url: string): void {
    const circuit = this.circuitOf(url);
    if (++circuit.failures >= FAILURES_TO_OPEN) circuit.openUntil = performance.now() + OPEN_MS;
  }

  isOpen(url: string): boolean {
    const { failures, openUntil } = this.circuitOf(url);
    return failures >= FAILURES_TO_OPEN && performance.now() < openUntil;
  }

  private circuitOf(url: string): Circuit {
    let circuit = this.circuits.get(url);
    if (!circuit) this.circuits.set(url, (circuit = { inFlight: 0, failures: 0, openUntil: 0, pickedAt: 0 }));
    return circuit;
  }
}

function isBefore(a: number[], b: number[]): boolean {
  const differing = a.findIndex((value, index) => value !== b[index]);
  return differing >= 0 && a[differing]! < b[differing]!;
}
