import { Controller, Get, Header } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { JSONWebKeySet } from 'jose';
import { Public } from '../guard/decorators.js';
import { CARD_KEYS_PATH, CardSigner } from './card-signer.js';

@ApiExcludeController()
@Controller()
export class CardKeysController {
  constructor(private readonly signer: CardSigner) {}

  @Public()
  @Get(CARD_KEYS_PATH)
  @Header('cache-control', 'public, max-age=60')
  keys(): JSONWebKeySet {
    return this.signer.keys;
  }
}
