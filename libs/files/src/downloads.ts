import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { Injectable, Logger } from '@nestjs/common';
import { create as dispositionOf } from 'content-disposition';
import parseRange from 'range-parser';
import { z } from 'zod';
import { AuditLog } from '#audit';
import type { Caller } from '#auth';
import { FileRepository, type FileRow } from '#persistence';
import { FileLinks } from './file-links.js';
import { FileReader } from './file-reader.js';
import { fileNotFound } from './refusal.js';
import { Transfers } from './transfers.js';

/** A file's owner, or whoever holds a link to it. */
type Access = { caller: Caller } | { signature: string };

const UNSATISFIABLE = -1;
const BYTES = 'application/octet-stream';

/** Answers `GET` and `HEAD` for a stored file. What it throws, it throws before the response has begun. */
@Injectable()
export class Downloads {
  private readonly logger = new Logger(Downloads.name);

  constructor(
    private readonly files: FileRepository,
    private readonly links: FileLinks,
    private readonly reader: FileReader,
    private readonly transfers: Transfers,
    private readonly audit: AuditLog,
  ) {}

  async serve(id: string, access: Access, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const file = z.regexes.guid.test(id) ? await this.find(id, access) : undefined;
    if (!file) throw fileNotFound();
    const range = rangeOf(request, file);
    if (range === UNSATISFIABLE) return void response.writeHead(416, { 'content-range': `bytes */${file.size}` }).end();

    const [start, end] = range ? [range.start, range.end + 1] : [0, file.size];
    const begin = (): ServerResponse =>
      response.writeHead(range ? 206 : 200, {
        ...headersOf(file, request),
        'content-length': end - start,
        ...(range && { 'content-range': `bytes ${start}-${end - 1}/${file.size}` }),
      });
    if (request.method === 'HEAD') return void begin().end();

    await this.transfers.run(file, response, async () => {
      if ('signature' in access) await this.auditLink(file);
      const bytes = this.reader.read(file, start, end);
      // A store that is down gets a status of its own, and not a 200 that breaks off.
      const first = await bytes.next();
      if (first.done) return void begin().end();
      begin().write(first.value);
      await pipeline(bytes, response)
        .catch((error: NodeJS.ErrnoException) => {
          if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE') this.logger.warn(`A download broke off: ${error.message}`);
        })
        .finally(() => bytes.return(undefined));
    });
  }

  private find(id: string, access: Access): Promise<FileRow | undefined> {
    return 'caller' in access ? this.files.find(id, access.caller) : this.links.find(id, access.signature);
  }

  private async auditLink({ id, tenant, issuer, subject }: FileRow): Promise<void> {
    const caller = { tenant, issuer, subject, scopes: [], actors: [] };
    await this.audit.record({ action: 'file.link-used', caller, detail: { file: id } });
  }
}

const tagOf = ({ sha256 }: FileRow): string => `"${sha256}"`;

/** RFC 9110 lets a server ignore a `Range`, as this does with one that is malformed or has several parts. */
function rangeOf({ headers }: IncomingMessage, file: FileRow): parseRange.Range | typeof UNSATISFIABLE | undefined {
  if (!headers.range?.startsWith('bytes=') || (headers['if-range'] ?? tagOf(file)) !== tagOf(file)) return undefined;
  // A suffix that is longer than the file asks for all of it.
  const suffix = Number(/^bytes=-(\d+)$/.exec(headers.range)?.[1]);
  const ranges = parseRange(file.size, suffix > file.size ? 'bytes=0-' : headers.range, { combine: true });
  if (ranges === UNSATISFIABLE) return UNSATISFIABLE;
  return Array.isArray(ranges) && ranges.length === 1 ? ranges[0] : undefined;
}

/** A file is a user's content on the console's origin, so no browser may run it: not as a page, and not as a script. */
function headersOf(file: FileRow, { headers }: IncomingMessage): OutgoingHttpHeaders {
  const isForBrowserToUse = (headers['sec-fetch-dest'] ?? 'empty') !== 'empty';
  return {
    'content-type': isForBrowserToUse ? BYTES : (file.mediaType ?? BYTES),
    'content-disposition': dispositionOf(file.filename ?? undefined),
    'content-security-policy': "default-src 'none'; sandbox",
    'x-content-type-options': 'nosniff',
    'cache-control': 'private, no-store',
    'accept-ranges': 'bytes',
    etag: tagOf(file),
  };
}
