import type { Clarification, Reading } from 'rookery';
import { clausesAbout, refuseIfLong, SUBJECTS } from '#samples/dialogue';
import { PlaceAndDay, readPlaceAndDay } from '#samples/forecast';

export function readRequest(
  text: string,
  reading: Reading<PlaceAndDay>,
): Partial<PlaceAndDay> | Clarification<PlaceAndDay> {
  refuseIfLong(text, reading.language);
  const earlier = PlaceAndDay.safeParse(reading.previous?.data).data;
  return readPlaceAndDay(clausesAbout(text, SUBJECTS.weather), reading, earlier);
}
