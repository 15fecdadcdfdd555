import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';

/** What the rows in a range of ids amount to. Ids are text, because they are 64 bits wide. */
export interface RangeDigest {
  /** SHA-256 over the rows' own hashes, in order. This is what proves them. */
  digest: Buffer;
  /** For each row, its id and the start of its hash. These only say which row it was, when the digest differs. */
  marks: Buffer;
}

export const MARK_BYTES = 12;

/** One link of the chain. It covers the ids above `afterId`, up to and including `lastId`. */
export interface Seal extends RangeDigest {
  seq: number;
  afterId: string;
  lastId: string;
  sealedAt: Date;
  /** The signature of the seal before it. */
  previous: string;
  signature: string;
}

export type SealHead = Pick<Seal, 'seq' | 'lastId' | 'signature'>;

/** The last seal that was pruned, and a proof that a holder of the key pruned it. */
export interface ChainStart extends SealHead {
  proof: string;
}

export interface ChainStatus {
  head: (SealHead & { ageMs: number }) | null;
  /** The newest row whose id the sequence really gave out. */
  newestId: string | null;
}

const SEAL = `seq, after_id AS "afterId", last_id AS "lastId", sealed_at AS "sealedAt", digest, marks, previous, signature`;
const LAST_ISSUED_ID = '(SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM rookery.audit_logs_id_seq)';

/** `record_send` is a row's binary form: it tells null from empty, and depends on no time zone or date style. */
const digestOf = (after: string, last: string, limit = 'ALL') => `
  SELECT max(id) AS "lastId",
    sha256(coalesce(string_agg(hash, '' ORDER BY id), '')) AS digest,
    coalesce(string_agg(int8send(id) || substr(hash, 1, ${MARK_BYTES - 8}), '' ORDER BY id), '') AS marks
  FROM (
    SELECT id, sha256(record_send(ROW(id, at, action, tenant, issuer, subject, actors, agent, task_id, trace_id, detail))) AS hash
    FROM rookery.audit_logs WHERE id > ${after} AND id <= ${last} ORDER BY id LIMIT ${limit}
  ) hashed`;

/** The seals after `$1`, until their marks fill `$2` bytes. */
const NEXT_SEALS = `
  SELECT * FROM (
    SELECT *, sum(length(marks)) OVER (ORDER BY seq) - length(marks) AS bytes_before
    FROM (SELECT * FROM rookery.audit_seals WHERE seq > $1 ORDER BY seq LIMIT 2000) next
  ) counted WHERE bytes_before < $2`;

/** Rows are hashed in bulk where they lie. Sealing writes one row of its own, and never touches theirs. */
@Injectable()
export class SealRepository {
  constructor(private readonly database: Database) {}

  async status(): Promise<ChainStatus> {
    const [status] = await this.database.query<ChainStatus>(
      `SELECT
         (SELECT json_build_object('seq', seq, 'lastId', last_id::text, 'signature', signature,
                   'ageMs', extract(epoch FROM now() - sealed_at) * 1000)
          FROM rookery.audit_seals ORDER BY seq DESC LIMIT 1) AS head,
         (SELECT max(id) FROM rookery.audit_logs WHERE id <= ${LAST_ISSUED_ID}) AS "newestId"`,
    );
    return status as ChainStatus;
  }

  /** The transactions that may be adding rows. One takes this lock before it takes an id, and keeps it to its end. */
  async writers(): Promise<string[]> {
    const rows = await this.database.query<{ id: string }>(
      `SELECT virtualtransaction AS id FROM pg_locks
       WHERE relation = 'rookery.audit_logs'::regclass AND mode = 'RowExclusiveLock'
         AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`,
    );
    return rows.map(({ id }) => id);
  }

  /** Of the first `limit` rows in the range. `lastId` is null if it has none. */
  async digest(afterId: string, lastId: string, limit: number) {
    const [range] = await this.database.query<RangeDigest & { lastId: string | null; now: Date }>(
      `SELECT *, now() FROM (${digestOf('$1', '$2', '$3')}) range`,
      [afterId, lastId, limit],
    );
    return range as NonNullable<typeof range>;
  }

  /** False if another replica was first. */
  async append({ seq, afterId, lastId, sealedAt, digest, marks, previous, signature }: Seal): Promise<boolean> {
    const inserted = await this.database.query(
      'INSERT INTO rookery.audit_seals VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING RETURNING seq',
      [seq, afterId, lastId, sealedAt, digest, marks, previous, signature],
    );
    return inserted.length > 0;
  }

  async find(seq: number): Promise<Seal | undefined> {
    return (await this.database.query<Seal>(`SELECT ${SEAL} FROM rookery.audit_seals WHERE seq = $1`, [seq]))[0];
  }

  /** The seals after `seq`, until they cover about `rows` rows, each with the digest that its range has now. */
  recompute(seq: number, rows: number): Promise<(Seal & { digestNow: Buffer })[]> {
    return this.database.query(
      `SELECT ${SEAL}, (SELECT digest FROM (${digestOf('s.after_id', 's.last_id')}) range) AS "digestNow"
       FROM (${NEXT_SEALS}) s ORDER BY seq`,
      [seq, rows * MARK_BYTES],
    );
  }

  async start(): Promise<ChainStart | undefined> {
    const sql = 'SELECT seq, last_id AS "lastId", signature, proof FROM rookery.audit_start';
    return (await this.database.query<ChainStart>(sql))[0];
  }

  /** The last of the oldest seals that cover about `rows` rows and are older than `ageMs`. Never the newest seal. */
  async expired(ageMs: number, rows: number): Promise<Seal | undefined> {
    const [seal] = await this.database.query<Seal>(
      `SELECT ${SEAL} FROM (${NEXT_SEALS}) s
       WHERE sealed_at < now() - $3::float8 * interval '1 ms' AND seq < (SELECT max(seq) FROM rookery.audit_seals)
       ORDER BY seq DESC LIMIT 1`,
      [0, rows * MARK_BYTES, ageMs],
    );
    return seal;
  }

  /** Deletes the seals up to `start`, and their rows. */
  prune({ seq, lastId, signature, proof }: ChainStart): Promise<void> {
    return this.database.dataSource.transaction(async (transaction) => {
      await transaction.query(`SET LOCAL rookery.pruning = on; SET LOCAL idle_in_transaction_session_timeout = '5s'`);
      await transaction.query(
        `INSERT INTO rookery.audit_start AS s VALUES (true, $1, $2, $3, $4)
         ON CONFLICT (one) DO UPDATE SET seq = $1, last_id = $2, signature = $3, proof = $4 WHERE s.seq < $1`,
        [seq, lastId, signature, proof],
      );
      await transaction.query('DELETE FROM rookery.audit_seals WHERE seq <= $1', [seq]);
      await transaction.query('DELETE FROM rookery.audit_logs WHERE id <= $1', [lastId]);
    });
  }

  /** Rows that no seal will cover: from before the chain's start, or with ids that the sequence never gave out. */
  async strays(startId: string, limit: number): Promise<string[]> {
    const rows = await this.database.query<{ id: string }>(
      `(SELECT id FROM rookery.audit_logs WHERE id <= $2 ORDER BY id LIMIT $1) UNION ALL
       (SELECT id FROM rookery.audit_logs WHERE id > ${LAST_ISSUED_ID} ORDER BY id LIMIT $1)`,
      [limit, startId],
    );
    return rows.map(({ id }) => id);
  }

  async countAfter(id: string): Promise<number> {
    const sql = 'SELECT count(*)::float8 FROM rookery.audit_logs WHERE id > $1';
    return (await this.database.query<{ count: number }>(sql, [id]))[0]?.count ?? 0;
  }
}
