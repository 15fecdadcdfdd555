import { COMMON_WORDS } from '#samples/places';

const ENGLISH = `
  air all anyone anything bad best better boots breezy c chance chances chilly clear clothes clothing cloud clouds
  cloudy coat condition cool damp degree down dress drizzle dry enough f far fog foggy forecasts freezing gloves hat
  heat high highs ideas info information jacket kind latest lot low lows many max maximum mild min minimum moment
  muggy nice outdoors outing outlook over overcast place planning plans play playing possible precipitation
  probability quick raincoat rainfall recommendation recommendations recommended right safe scarf shorts showers
  situation skies sky snowy sort status storm storms stormy suggestion suggestions sun sunglasses sunscreen sunshine
  sweater temp temperatures temps thunder thunderstorm thunderstorms tips tour u umbrellas update visiting wearing wet
  wind child children dad daughter dog family friend friends husband kid kids mom mum parents partner son wife area
  center centre district downtown present minute hour sunrise sunset dawn dusk midday midnight lunch lunchtime dinner
  breakfast daytime foot bike car bus metro subway plane taxi way commute laundry washing shade fact total particular
  short brief simple plain words terms metric centigrade tourists north south east west northern southern eastern
  western central suburbs outskirts countryside coast hills mountains balcony terrace roof rooftop patio yard ground
  roads streets office home window line water sea`;

/** The words that name no day though they stand where one might: "at present", "for the kids", "on foot". */
export const PLAIN_WORDS = new Set([...COMMON_WORDS, ...ENGLISH.trim().split(/\s+/)]);
