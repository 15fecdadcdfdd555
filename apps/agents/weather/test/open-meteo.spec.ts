import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import weather from '../src/main.js';

const queries: Record<string, string>[] = [];

/** Open-Meteo's two endpoints. In July 2030, the day's weather code is the place's latitude. */
function answer({ pathname, searchParams }: URL): [status: number, body: object] {
  const query = Object.fromEntries(searchParams);
  queries.push(query);
  if (pathname === '/v1/search') {
    if (query.name === 'Atlantis') return [200, { generationtime_ms: 0.5 }];
    if (query.name === 'Paris') {
      const namesakes = [{ country: 'France' }, { admin1: 'Texas', country: 'United States' }];
      const results = namesakes.map((where) => ({ name: 'Paris', latitude: 0, longitude: 0, ...where }));
      return [200, { results: results.slice(0, Number(query.count)) }];
    }
    const latitude = Number(/\d+/.exec(query.name!) ?? 0);
    return [200, { results: [{ name: query.name, latitude, longitude: 2.35, country: 'France' }] }];
  }
  if (query.start_date === '2030-08-01') return [502, {}];
  if (!query.start_date?.startsWith('2030-07')) {
    return [
      400,
      { error: true, reason: "Parameter 'start_date' is out of allowed range from 2030-07-01 to 2030-07-31" },
    ];
  }
  const daily = {
    weather_code: [query.start_date === '2030-07-31' ? null : Number(query.latitude)],
    temperature_2m_max: [21.5],
  };
  return [200, { daily, hourly: { relative_humidity_2m: [50, null, 70] } }];
}

const standIn = createServer((request, response) => {
  const [status, body] = answer(new URL(request.url!, 'http://127.0.0.1'));
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
});
let network: TestNetwork;

beforeAll(async () => {
  await once(standIn.listen(0, '127.0.0.1'), 'listening');
  const base = `http://127.0.0.1:${(standIn.address() as AddressInfo).port}/v1`;
  const env = {
    WEATHER_SOURCE: 'open-meteo',
    OPEN_METEO_GEOCODING_URL: `${base}/search`,
    OPEN_METEO_FORECAST_URL: `${base}/forecast?apikey=secret`,
  };
  network = await startNetwork({ apps: [weather], env });
});
afterAll(async () => {
  await network.close();
  standIn.close().closeAllConnections();
});

describe('weather from Open-Meteo', () => {
  it("asks for the place's own day, and credits the source", async () => {
    const { text, data } = await network.send('weather', 'weather in Aix-en-Provence on 4 July 2030');
    expect(text).toContain('Open-Meteo.com');
    expect(data).toEqual({
      location: 'Aix-en-provence',
      region: 'France',
      date: '2030-07-04',
      condition: 'sunny',
      temperature: 21.5,
      humidity: 60,
      source: 'open-meteo',
    });
    expect(queries.at(-1)).toMatchObject({
      start_date: '2030-07-04',
      end_date: '2030-07-04',
      timezone: 'auto',
      apikey: 'secret',
    });
  });

  it.each([
    ['Texas', { data: { region: 'Texas, United States' } }],
    ['TX', { data: { region: 'Texas, United States' } }],
    ['Narnia', { state: 'rejected' }],
  ])('looks for Paris in %s', async (region, outcome) => {
    const { state, data } = await network.send('weather', `weather in Paris, ${region} on 4 July 2030`);
    expect({ state, data }).toMatchObject(outcome);
  });

  it.each([
    [45, 'cloudy'],
    [75, 'snowy'],
    [81, 'rainy'],
    [86, 'snowy'],
  ])('reads the code %i as %s', async (code, condition) => {
    const { data } = await network.send('weather', { location: `A&B ${code}`, date: '2030-07-04' });
    expect(data).toMatchObject({ location: `A&B ${code}`, condition });
  });

  it.each([
    ['Atlantis', '2030-07-04', 'rejected', 'no place of that name'],
    ['Paris', '2031-01-01', 'rejected', 'no forecast for 2031-01-01'],
    ['Paris', '2030-07-31', 'rejected', 'no forecast for 2030-07-31'],
    ['Paris', '2030-08-01', 'failed', 'HTTP 502'],
  ])('says why it has nothing for %s on %s', async (location, date, state, reason) => {
    const reply = await network.send('weather', { location, date });
    expect([reply.state, reply.text]).toEqual([state, expect.stringContaining(reason)]);
  });
});
