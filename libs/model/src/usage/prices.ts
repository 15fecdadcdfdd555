import { Decimal } from 'decimal.js';
import type { Settings } from '#config';
import type { Answer } from '../contract/answer.js';

type Price = NonNullable<Settings['MODEL_PRICES']>[string];

export function priceOf({ MODEL_PRICES = {} }: Settings, model: string): Price | undefined {
  return Object.hasOwn(MODEL_PRICES, model) ? MODEL_PRICES[model] : undefined;
}

const perToken = (perMillion: number): Decimal => new Decimal(perMillion).div(1e6);

/** The most that one token can cost. */
export function highestPrices({ input, output, cacheRead = 0, cacheWrite = 0 }: Price) {
  return {
    inputPrice: perToken(Math.max(input, cacheRead, cacheWrite)).toFixed(),
    outputPrice: perToken(output).toFixed(),
  };
}

export function costOf(price: Price, { inputTokens, outputTokens }: Answer['usage']): string {
  const { total = 0, cacheRead = 0, cacheWrite = 0 } = inputTokens;
  return Decimal.sum(
    perToken(price.input).times(Math.max(0, total - cacheRead - cacheWrite)),
    perToken(price.cacheRead ?? price.input).times(cacheRead),
    perToken(price.cacheWrite ?? price.input).times(cacheWrite),
    perToken(price.output).times(outputTokens.total ?? 0),
  ).toFixed();
}
