export { formatNumber } from './format.js';
export { normalize } from './normalize.js';
export { type Numeral, numeralAt, withDigits } from './numerals.js';
