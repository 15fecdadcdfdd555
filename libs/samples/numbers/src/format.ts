/** Six decimals, or six significant digits where that shows more. */
export function formatNumber(value: number): string {
  return String(Number(Math.abs(value) < 0.1 ? value.toPrecision(6) : value.toFixed(6)));
}
