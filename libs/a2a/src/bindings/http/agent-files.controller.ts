import { Controller, Get, Param, Req, Res, VERSION_NEUTRAL } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import { type Caller, CurrentCaller, Public, RequireScopes } from '#auth';
import { Downloads } from '#files';
import { type HttpRequest, type HttpResponse, rawRequest, rawResponse } from './messages.js';
import { AGENT_ROUTE } from './server-setup.js';

/** The files that skills store are served beside their agent too, since an app may have no orchestrator in front of it. */
@Controller({ version: VERSION_NEUTRAL })
@ApiExcludeController()
export class AgentFilesController {
  constructor(private readonly downloads: Downloads) {}

  @Get(`${AGENT_ROUTE}/files/:id`)
  @RequireScopes('a2a')
  download(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Req() request: HttpRequest,
    @Res() response: HttpResponse,
  ): Promise<void> {
    return this.downloads.serve(id, { caller }, rawRequest(request), rawResponse(response));
  }

  @Get(`${AGENT_ROUTE}/files/:id/links/:signature`)
  @Public()
  downloadByLink(
    @Param() { id, signature }: { id: string; signature: string },
    @Req() request: HttpRequest,
    @Res() response: HttpResponse,
  ): Promise<void> {
    return this.downloads.serve(id, { signature }, rawRequest(request), rawResponse(response));
  }
}
