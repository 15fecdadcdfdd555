export { type Condition, describeForecast, Forecast } from './forecast.js';
export { DAY_ASKED, PlaceAndDay, readPlaceAndDay } from './place-and-day.js';
