import type { Forecast } from '#samples/forecast';

export type Refusal = { refusal: 'unknown-place'; covered?: string[] } | { refusal: 'date-out-of-range' };

/** What the tool `get_forecast` gives. */
export type Lookup = { forecast: Forecast } | Refusal;
