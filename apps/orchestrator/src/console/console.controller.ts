import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Controller, Get, NotFoundException, Param, Req, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Public } from '#auth';
import { Settings } from '#config';
import { contentPolicy } from './content-policy.js';

const FOLDER = join(createRequire(import.meta.url).resolve('rookery/package.json'), '../dist/apps/console');

/** All that apps/console builds. No other name reaches the disk. */
const MEDIA_TYPES = new Map([
  ['index.html', 'text/html'],
  ['console.js', 'text/javascript'],
  ['styles.css', 'text/css'],
  ['icon.svg', 'image/svg+xml'],
]);

/** The console's static files. They hold no data: the page gets that from the API, with the user's token. */
@Public()
@ApiExcludeController()
@Controller()
export class ConsoleController {
  constructor(private readonly settings: Settings) {}

  /** Redirects are relative, so they hold behind a proxy at any path. */
  @Get()
  home(@Res() reply: FastifyReply): FastifyReply {
    return reply.redirect('console/', 302);
  }

  @Get('console')
  async page(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    if (request.url.split('?')[0]!.endsWith('/')) await this.file('index.html', request, reply);
    else await this.home(reply);
  }

  @Get('console/config.json')
  config() {
    const {
      AUTH_ISSUER: issuer,
      CONSOLE_CLIENT_ID: clientId,
      CONSOLE_SCOPES,
      CONSOLE_AUTH_PARAMS: params = '',
    } = this.settings;
    return { oidc: issuer && clientId ? { issuer, clientId, scope: CONSOLE_SCOPES.join(' '), params } : null };
  }

  @Get('console/:file')
  async file(@Param('file') name: string, @Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const mediaType = MEDIA_TYPES.get(name);
    if (!mediaType) throw new NotFoundException('The console has no such file');
    const body = await readFile(join(FOLDER, name));
    const etag = `"${hash('sha1', body, 'base64url')}"`;
    reply.headers({ etag, 'cache-control': 'no-cache', 'content-security-policy': contentPolicy(this.settings) });
    // A proxy that compresses makes the tag weak.
    if (request.headers['if-none-match']?.includes(etag)) await reply.code(304).send();
    else await reply.type(`${mediaType}; charset=utf-8`).send(body);
  }
}
