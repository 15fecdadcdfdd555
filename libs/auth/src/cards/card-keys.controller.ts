import { Controller, Get, Res, VERSION_NEUTRAL } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import { Public } from '../guard/decorators.js';
import { CARD_KEYS_PATH, CardSigner } from './card-signer.js';

/** What Fastify's and Express's responses have in common. */
interface Response {
  header(name: string, value: string): { send(body: object): void };
}

@ApiExcludeController()
@Controller({ version: VERSION_NEUTRAL })
export class CardKeysController {
  constructor(private readonly signer: CardSigner) {}

  /** Sent directly, so that a host app's interceptors cannot wrap it. */
  @Public()
  @Get([`agents/:agent/${CARD_KEYS_PATH}`, CARD_KEYS_PATH])
  keys(@Res() response: Response): void {
    response.header('cache-control', 'public, max-age=60').send(this.signer.keys);
  }
}
