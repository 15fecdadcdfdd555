export { type Condition, describeForecast, Forecast } from './forecast.js';
export { PlaceAndDay, readPlaceAndDay } from './place-and-day.js';
