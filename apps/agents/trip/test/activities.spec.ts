import { describe, expect, it } from 'vitest';
import type { Condition } from '#samples/forecast';
import { adviseOn } from '../src/activities.js';

describe('advice without a model', () => {
  it.each<[string, Condition, number, string]>([
    ['Hiking', 'sunny', 22, 'sunscreen'],
    ['hiking', 'cloudy', 22, 'jacket'],
    ['birdwatching', 'rainy', 22, 'another day'],
    ['pottery', 'sunny', 22, 'I do not know this activity. If it is indoors'],
    ['野餐', 'snowy', -2, 'put off'],
    ['running', 'sunny', 36, 'very hot'],
    ['博物馆', 'rainy', 10, 'indoors'],
    ['indoor climbing', 'rainy', 10, 'be indoors'],
    ['Skiing', 'snowy', -8, 'cold enough'],
    ['skiing', 'sunny', 18, 'too mild'],
  ])('for %s when it is %s at %i°C', (activity, condition, temperature, advice) => {
    const forecast = {
      location: 'Beijing',
      date: '2030-01-01',
      condition,
      temperature,
      humidity: 50,
      source: 'sample',
    };
    expect(adviseOn(activity, forecast, 'en')).toContain(advice);
  });
});
