/**
 * A share, as every report gives it. Only all is 100%, and only none is 0%. A half is rounded to the even side, so that
 * a share and the rest add up to 100%.
 */
export function percent(part: number, whole: number, decimals = 0): string {
  const steps = 100 * 10 ** decimals;
  const exact = whole === 0 ? 0 : (steps * part) / whole;
  const nearest = exact % 1 === 0.5 ? 2 * Math.round(exact / 2) : Math.round(exact);
  const shown = part > 0 && part < whole ? Math.min(Math.max(nearest, 1), steps - 1) : nearest;
  return `${(shown / 10 ** decimals).toFixed(decimals)}%`;
}
