import { COMMON_WORDS } from '#samples/places';

const ENGLISH = `
  actually afraid air all anyone anything bad best better boots breezy bring c carry chance chances chilly clear
  clothes clothing cloud clouds cloudy coat comfortable condition cool curious damp degree doing don't down dress
  drizzle dry enough exactly expected f far feel feels find fog foggy forecasts freezing gloves gonna great had has
  hat heat high highs hows ideal ideas i've im info information isn't its jacket just kind latest let's likely live
  living looking looks lot low lows many max maximum maybe mild min minimum moment muggy nice only outdoors outing
  outlook over overcast pack place planning plans play playing pleasant possible pouring precipitation probability put
  quick quickly quite raincoat rainfall really recommend recommendation recommendations recommended right safe say
  scarf shall shining shorts showers situation skies sky snowy so sort status staying still stop stopped storm storms
  stormy suggest suggestion suggestions suit suitable sun sunglasses sunscreen sunshine sweater taking temp
  temperatures temps they think thinking thunder thunderstorm thunderstorms tips too tour u umbrellas update ur very
  visiting wanna wear wearing we'd we'll we're weather's wet wether whether wind wonder wondering worth your child
  children dad daughter dog family friend friends husband kid kids mom mum parents partner son wife area center centre
  district downtown present minute hour sunrise sunset dawn dusk midday midnight lunch lunchtime dinner breakfast
  daytime foot bike car bus metro subway plane taxi way commute laundry washing shade fact total particular short
  brief simple plain words terms metric centigrade sandals jeans shirt t-shirt tourists beginners lately north south
  east west northern southern eastern western central suburbs outskirts countryside coast hills mountains balcony
  terrace roof rooftop patio yard ground roads streets office home window line water sea`;

/** The words that name no day though they stand where one might: "at present", "for the kids", "on foot". */
export const PLAIN_WORDS = new Set([...COMMON_WORDS, ...ENGLISH.trim().split(/\s+/)]);
