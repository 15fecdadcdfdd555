export { cityNamed, placeName } from './cities.js';
export { findPlaces, type Mention, withoutCities } from './mentions.js';
