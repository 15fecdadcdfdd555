export { type City, cityNamed, placeName } from './cities.js';
export { findPlaces, type Mention } from './mentions.js';
