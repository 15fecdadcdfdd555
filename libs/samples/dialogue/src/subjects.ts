/** The words by which a clause of normalized text shows what it is about. */
export const SUBJECTS = {
  weather:
    /weather|forecast|temperature|humid|\b(?:rain|snow|sunn|cloud|umbrella|hot\b|cold\b|chilly|warm\b)|天[气氣]|气温|温度|湿度|[下有][雨雪]|带伞|[冷热晴]|[多少几]度/,
  tickets: /\b(?:book|reserve|buy|ticket|train|seat)|[订訂买]|预定|票|高铁|火车|动车/,
  mathematics: /\b(?:calculate|sine?|cos|cosine|tan|tangent)(?![a-z])|计算|正弦|余弦|正切/,
};
