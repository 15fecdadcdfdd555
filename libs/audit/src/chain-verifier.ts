import { Injectable } from '@nestjs/common';
import type { Verification } from '#api';
import { MARK_BYTES, type Seal, type SealHead, SealRepository } from '#persistence';
import { formatHead, GENESIS, SealKeys } from './seal-keys.js';

type Finding = Verification['findings'][number];

const MOST_FINDINGS = 100;
const ROWS_PER_QUERY = 100_000;

/** Checks every seal, and every row against its seal. Memory does not grow with the log. */
@Injectable()
export class ChainVerifier {
  constructor(
    private readonly seals: SealRepository,
    private readonly keys: SealKeys,
  ) {}

  /** `heads` are ones that were logged earlier. The chain must still pass through each. */
  async verify(heads: readonly string[] = []): Promise<Verification> {
    const findings: Finding[] = [];
    const report = (found: Finding[]) => findings.push(...found.slice(0, MOST_FINDINGS - findings.length));
    const totals = { seals: 0, rows: 0 };
    const end = (await this.seals.status()).head?.seq ?? 0;
    let last = await this.start();
    while (last.seq < end) {
      const page = await this.seals.recompute(last.seq, ROWS_PER_QUERY);
      if (page.length === 0) break;
      for (const seal of page) {
        report(linkFindings(last, seal));
        if (!this.keys.isAuthentic(seal)) report([forged(seal)]);
        else if (!seal.digest.equals(seal.digestNow) && findings.length < MOST_FINDINGS)
          report(await this.locate(seal));
        totals.seals += 1;
        totals.rows += Math.floor(seal.marks.length / MARK_BYTES);
        last = seal;
      }
    }
    for (const head of heads) report(await this.headFindings(head));

    // What was pruned, also while this ran, is rightly gone.
    const start = await this.start();
    const strays = (await this.seals.strays(start.lastId, MOST_FINDINGS)).map((row) => rowFinding('inserted', row));
    const standing = [...findings.filter(({ seal = 0 }) => seal < 1 || seal > start.seq), ...strays];
    return {
      intact: standing.length === 0,
      findings: standing.slice(0, MOST_FINDINGS),
      ...totals,
      unsealed: await this.seals.countAfter(last.lastId),
      prunedUpTo: start.seq ? start.lastId : null,
      head: last.seq ? formatHead(last) : null,
    };
  }

  /** A start that the key does not vouch for is ignored, so the seals before it show as removed. */
  private async start(): Promise<SealHead> {
    const start = await this.seals.start();
    return start && this.keys.isAuthenticStart(start) ? start : GENESIS;
  }

  private async locate({ seq, afterId, lastId, marks }: Seal): Promise<Finding[]> {
    const sealed = readMarks(marks);
    const present = readMarks((await this.seals.digest(afterId, lastId, sealed.size + MOST_FINDINGS)).marks);
    const findings = [...new Set([...sealed.keys(), ...present.keys()])]
      .filter((row) => sealed.get(row) !== present.get(row))
      .map((row) => rowFinding(!sealed.has(row) ? 'inserted' : present.has(row) ? 'edited' : 'removed', row, seq));
    // A mark is short enough for a determined forger to match. The digest is not.
    const somewhere = `A row after ${afterId}, up to ${lastId}, was edited`;
    return findings.length > 0 ? findings : [{ kind: 'edited', seal: seq, message: somewhere }];
  }

  private async headFindings(head: string): Promise<Finding[]> {
    const seq = Number.parseInt(head);
    const seal = await this.seals.find(seq);
    if (seal && formatHead(seal) === head) return [];
    const fate = seal ? 'was replaced' : 'is gone';
    return [{ kind: 'seal', seal: seq, message: `Seal ${seq} ${fate}: the log's end was removed or rewritten` }];
  }
}

function linkFindings(last: SealHead, { seq, previous, afterId }: Seal): Finding[] {
  if (seq > last.seq + 1) {
    const message = `Seals ${last.seq + 1} to ${seq - 1} were removed; they covered the rows after ${last.lastId}, up to ${afterId}`;
    return [{ kind: 'seal', seal: last.seq + 1, message }];
  }
  if (previous === last.signature) return [];
  return [{ kind: 'seal', seal: seq, message: `Seal ${seq} does not follow the one before it, at row ${afterId}` }];
}

function forged({ seq, afterId, lastId }: Seal): Finding {
  const message = `Seal ${seq}, of the rows after ${afterId} up to ${lastId}, was altered or made with another AUTH_DATA_KEY`;
  return { kind: 'seal', seal: seq, message };
}

function rowFinding(kind: Finding['kind'], row: string, seal?: number): Finding {
  return { kind, row, seal, message: `Row ${row} was ${kind}` };
}

/** Each row's mark, by its id. An id that occurs twice gets a mark that matches none. */
function readMarks(marks: Buffer): Map<string, number> {
  const rows = new Map<string, number>();
  for (let at = 0; at < marks.length; at += MARK_BYTES) {
    const id = String(marks.readBigInt64BE(at));
    rows.set(id, rows.has(id) ? -1 : marks.readUInt32BE(at + 8));
  }
  return rows;
}
