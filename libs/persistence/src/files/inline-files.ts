import { hash, randomUUID } from 'node:crypto';
import { type JsonPiece, LARGE_CONTENT_LENGTH, LargeContent, taskNotFound, textOf } from '#protocol';
import type { Database } from '../database/database.js';
import type { Body, TaskWrite } from '../commit/writes.js';
import { CHUNK_BYTES } from './file-chunk.repository.js';
import { fileIdsIn, FILES_PATH, noteUses, type UsingTask } from './file-uses.js';

/**
 * A large inline file is cut out of an entry's stored body and kept once per user, however many entries and tasks hold
 * it. Readers get the body back exactly as it was written.
 */
interface CutBody {
  /** A type that no entry has, so that code which cannot put the files back does not read the entry without them. */
  type: 'with-files';
  /** Where each file's base64 belongs in the entry's JSON, and its content. */
  files: [offset: number, content: string][];
}

const RAW = '"raw":"';
const CUT = '{"type":"with-files"';
const ENTRY = ',"entry":';

/** A task keeps a file that it has used, so its next entry with that file need not ask the database. */
const lastUses = new WeakMap<LargeContent, { taskId: string; content: string }>();

const mayHoldFiles = (body: string): boolean => body.length >= LARGE_CONTENT_LENGTH || body.includes(FILES_PATH);

/** Commits a task's write, having first tied to the task every file that the write holds or names. */
export function commitWithFiles(database: Database, task: UsingTask, write: TaskWrite): Promise<number | undefined> {
  const hasFiles =
    write.kind === 'opening' ? mayHoldFiles(write.body) : write.entries.some(({ body }) => mayHoldFiles(body));
  if (!hasFiles) return database.commits.commit(write);
  return withoutFiles(database, task, write).then((lighter) => database.commits.commit(lighter));
}

/** A stored body as it was written. `known` lets several bodies share one read, and one copy, of a file. */
export async function withInlineFiles(
  database: Database,
  body: string,
  known = new Map<string, string>(),
): Promise<string> {
  if (!isCut(body)) return body;
  const headEnd = body.indexOf(ENTRY);
  const { files } = JSON.parse(`${body.slice(0, headEnd)}}`) as CutBody;
  const entry = body.slice(headEnd + ENTRY.length, -1);
  let [whole, from] = ['', 0];
  for (const [offset, content] of files) {
    if (!known.has(content)) known.set(content, await read(database, content));
    whole += entry.slice(from, offset) + known.get(content)!;
    from = offset;
  }
  return whole + entry.slice(from);
}

export const isCut = (body: string): boolean => body.startsWith(CUT);

async function withoutFiles(database: Database, task: UsingTask, write: TaskWrite): Promise<TaskWrite> {
  let cutSize = 0;
  const lighten = async <Holder extends Body>(holder: Holder): Promise<Holder> => {
    const body = await cut(database, task, holder);
    const ids = fileIdsIn(body);
    if (ids.length > 0) await noteUses(database, task, ids);
    cutSize += holder.body.length - body.length;
    return { ...holder, body, json: undefined };
  };
  if (write.kind === 'opening') return { ...(await lighten(write)), cutSize };
  const entries = [];
  for (const entry of write.entries) entries.push(await lighten(entry));
  return { ...write, entries, cutSize };
}

async function cut(database: Database, task: UsingTask, { body, json }: Body): Promise<string> {
  const head: CutBody = { type: 'with-files', files: [] };
  let [entry, isRaw] = ['', false];
  for (const piece of (json?.pieces ?? [body]).flatMap(aroundFiles)) {
    if (isRaw && typeof piece !== 'string' && piece.isBase64)
      head.files.push([entry.length, await contentFor(database, task, piece)]);
    else entry += textOf(piece);
    isRaw = typeof piece === 'string' && piece.endsWith(RAW);
  }
  return head.files.length === 0 ? body : `${JSON.stringify(head).slice(0, -1)}${ENTRY}${entry}}`;
}

/** Sets apart the files that are not in a message's or an artifact's parts, such as those in a step's result. */
function aroundFiles(json: JsonPiece): JsonPiece[] {
  if (typeof json !== 'string') return [json];
  const pieces: JsonPiece[] = [];
  let from = 0;
  for (let at = json.indexOf(RAW), end = 0; at >= 0; at = json.indexOf(RAW, end)) {
    const start = at + RAW.length;
    end = json.indexOf('"', start);
    if (end < 0) break;
    const file = end - start >= LARGE_CONTENT_LENGTH && LargeContent.of(json.slice(start, end));
    if (!file || !file.isBase64) continue;
    pieces.push(json.slice(from, start), file);
    from = end;
  }
  return [...pieces, json.slice(from)];
}

async function contentFor(database: Database, task: UsingTask, file: LargeContent): Promise<string> {
  const known = lastUses.get(file);
  if (known?.taskId === task.id) return known.content;
  const content = await store(database, task, file);
  lastUses.set(file, { taskId: task.id, content });
  return content;
}

/** Gives the content that holds these bytes for the task's owner. */
async function store(database: Database, task: UsingTask, file: LargeContent): Promise<string> {
  const owner = [task.tenant, task.issuer, task.subject];
  const id = hash('sha256', JSON.stringify([owner, file.sha256])).slice(0, 32);
  for (;;) {
    const [existing] = await noteUses(database, task, [id]);
    if (existing) return existing;
    const [created] = await database.query<{ content: string }>(
      `WITH file AS (
         INSERT INTO rookery.files (content, id, state, tenant, issuer, subject, store, inline, size, check_at)
         VALUES ($1, $2, 'stored', $3, $4, $5, '', true, octet_length($6::bytea), now())
         ON CONFLICT (id) WHERE state = 'stored' DO NOTHING RETURNING content, size
       ),
       chunks AS (
         INSERT INTO rookery.file_chunks
         SELECT content, n, substring($6::bytea FROM n * ${CHUNK_BYTES} + 1 FOR ${CHUNK_BYTES})
         FROM file, generate_series(0, (size::integer - 1) / ${CHUNK_BYTES}) n
       )
       INSERT INTO rookery.file_uses (content, task_id) SELECT content, $7 FROM file RETURNING content`,
      [randomUUID(), id, ...owner, file.bytes, task.id],
    );
    if (created) return created.content;
  }
}

async function read(database: Database, content: string): Promise<string> {
  const chunks = await database.query<{ bytes: Buffer }>(
    `SELECT bytes FROM rookery.file_chunks JOIN rookery.files USING (content)
     WHERE content = $1 AND state = 'stored' ORDER BY n`,
    [content],
  );
  // The task was deleted after its entry was read.
  if (chunks.length === 0) throw taskNotFound();
  return Buffer.concat(chunks.map(({ bytes }) => bytes)).toString('base64');
}
