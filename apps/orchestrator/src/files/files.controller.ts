import { BadRequestException, Get, Param, Post, Query, Req, Res } from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiExcludeEndpoint, ApiHeader, ApiProduces, ApiResponse } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { declaredType, type HttpRequest } from '#a2a';
import { type UploadedFile, uploadedFileSchema } from '#api';
import { AuditLog } from '#audit';
import { type Caller, CurrentCaller, Public, RequireScopes, TracedCaller } from '#auth';
import { publicUrl, Settings } from '#config';
import { Downloads, FileWriter, Transfers } from '#files';
import { StreamedBody } from '../api/body.guard.js';
import { ApiController, Operation } from '../api/operation.js';

const BINARY = { type: 'string', format: 'binary', example: 'Hello' };
const uploadSchema = z.object({ filename: z.string().optional().meta({ example: 'report.pdf' }) });
const fileId = z.string().meta({ example: '01900000-0000-7000-8000-000000000000' });

@ApiController('Files', 'files')
export class FilesController {
  constructor(
    private readonly writer: FileWriter,
    private readonly downloads: Downloads,
    private readonly transfers: Transfers,
    private readonly audit: AuditLog,
    private readonly settings: Settings,
  ) {}

  @Post()
  @RequireScopes('a2a')
  @StreamedBody()
  @ApiConsumes('application/octet-stream')
  @ApiBody({ schema: BINARY, required: false })
  @Operation({
    summary: 'Upload a file',
    description:
      'The body is the file, and `Content-Type` its media type. It is deleted unless a task uses it in time.',
    status: 201,
    response: uploadedFileSchema,
  })
  async upload(
    @TracedCaller() caller: Caller,
    @Query({ schema: uploadSchema }) { filename }: z.infer<typeof uploadSchema>,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<UploadedFile> {
    // The rest of a refused upload is read and dropped, so that its sender gets to see the refusal.
    const body = request.raw.iterator({ destroyOnReturn: false });
    const write = () =>
      this.writer.write(body, {
        owner: caller,
        filename: filename || undefined,
        mediaType: declaredType(request as HttpRequest) || undefined,
        declaredSize: Number(request.headers['content-length'] ?? 0),
        baseUrl: `${publicUrl(this.settings)}/api/v1`,
      });
    const { id, url, size, sha256 } = await this.transfers.run(caller, reply.raw, write).catch((error: unknown) => {
      if (request.raw.readableAborted) throw new BadRequestException('The upload was cut off');
      request.raw.resume();
      throw error;
    });
    await this.audit.record({ action: 'file.uploaded', caller, detail: { file: id, size, sha256 } });
    reply.header('location', url);
    return { url, size, sha256 };
  }

  @Get(':id')
  @RequireScopes('a2a')
  @ApiProduces('*/*')
  @ApiHeader({ name: 'Range', required: false, description: 'One range of bytes, such as `bytes=0-1023`.' })
  @Operation({ summary: 'Download a file', description: 'One of your own files, as an attachment.' })
  @ApiResponse({ status: 206, description: 'The range that was asked for' })
  @ApiResponse({ status: 416, description: 'The range begins past the end of the file' })
  download(
    @CurrentCaller() caller: Caller,
    @Param('id', { schema: fileId }) id: string,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.downloads.serve(id, { caller }, request.raw, reply.raw);
  }

  /** What a foreign agent is sent. The signature is the only credential. */
  @Get(':id/links/:signature')
  @Public()
  @ApiExcludeEndpoint()
  downloadByLink(
    @Param('id', { schema: fileId }) id: string,
    @Param('signature') signature: string,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.downloads.serve(id, { signature }, request.raw, reply.raw);
  }
}
