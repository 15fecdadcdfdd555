import { hash } from 'node:crypto';
import { Controller, Get, Req, Res, VERSION_NEUTRAL } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import { Public } from '#auth';
import { Settings } from '#config';
import { CARD_PATH, FORMER_CARD_PATH } from '#protocol';
import { AgentCards } from '../../cards/agent-cards.js';
import { writeCard } from '../../v03/card.js';
import { Operations } from '../operations.js';
import { Refusal } from '../refusal.js';
import { headerOf, type HttpRequest, type HttpResponse, requestedVersion, sendRefusal } from './messages.js';
import { RestEnvelope } from './rest.js';
import { AGENT_ROUTE } from './server-setup.js';

@Controller({ version: VERSION_NEUTRAL })
@Public()
@ApiExcludeController()
export class CardsController {
  constructor(
    private readonly operations: Operations,
    private readonly cards: AgentCards,
    private readonly settings: Settings,
  ) {}

  @Get([`${AGENT_ROUTE}${CARD_PATH}`, `${AGENT_ROUTE}${FORMER_CARD_PATH}`, CARD_PATH, FORMER_CARD_PATH])
  async card(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    try {
      const { card, since } = await this.cards.publicCard(this.operations.agentNamed(request.params.agent));
      // A client that names no version may be of either generation.
      const body = JSON.stringify(requestedVersion(request)?.startsWith('1.') ? card : writeCard(card));
      const etag = `"${hash('sha256', body, 'base64url')}"`;
      response
        .header('cache-control', `public, max-age=${Math.floor(this.settings.CARD_MAX_AGE / 1000)}`)
        .header('vary', [response.getHeaders().vary ?? [], 'A2A-Version'].flat().join(', '))
        .header('etag', etag)
        .header('last-modified', since.toUTCString());
      if (isFresh(request, etag, since)) response.status(304).send();
      else response.status(200).header('content-type', 'application/json').send(body);
    } catch (error) {
      sendRefusal(response, new RestEnvelope(request, CARD_PATH), Refusal.of(error));
    }
  }
}

function isFresh(request: HttpRequest, etag: string, since: Date): boolean {
  const tags = headerOf(request, 'if-none-match');
  return tags ? tags.includes(etag) : headerOf(request, 'if-modified-since') === since.toUTCString();
}
