export { cityNamed, placeName } from './cities.js';
export { COMMON_WORDS, findPlaces, type Mention, withoutCities, withoutCommonWords } from './mentions.js';
export { belongsTo, isRegion, withoutRegions } from './regions.js';
export { CITIES_TIME_ZONE } from './time-zone.js';
