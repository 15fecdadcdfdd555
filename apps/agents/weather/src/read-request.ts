import type { Clarification, Reading } from 'rookery';
import { clausesAbout } from '#dialogue';
import { PlaceAndDay, readPlaceAndDay } from '#forecast';

const SUBJECTS = {
  own: /weather|forecast|temperature|humid|\b(rain|snow|sunn|cloud|umbrella|hot\b|cold\b|chilly|warm\b)|天气|气温|温度|湿度|[下有][雨雪]|带伞|[冷热晴]|[多少几]度/,
  foreign: /\b(book|reserve|ticket|train|calculate|sine?\b|cos|tan)|[订买]|票|计算|正弦|余弦|正切/,
};

export function readRequest(
  text: string,
  reading: Reading<PlaceAndDay>,
): Partial<PlaceAndDay> | Clarification<PlaceAndDay> {
  const earlier = PlaceAndDay.safeParse(reading.previous?.data).data;
  return readPlaceAndDay(clausesAbout(text, SUBJECTS), reading, earlier);
}
