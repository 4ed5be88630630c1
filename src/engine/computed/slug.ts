import { digest } from '../../util/digest.ts';

const longest = 63;
const digestLength = 8;

function trimmed(text: string): string {
  const start = text.search(/[a-z0-9]/);
  let end = text.length;
  while (end > start && '-_.'.includes(text[end - 1] ?? '!')) end--;
  return start < 0 ? '' : text.slice(start, end);
}

/** Makes a label value of any text. A long one is cut and ends in a digest, so that two long texts stay different. */
export function slug(text: string): string {
  const whole = trimmed(text.toLowerCase().replace(/[^-a-z0-9_.]+/g, '-'));
  if (whole.length <= longest) return whole;
  return `${trimmed(whole.slice(0, longest - digestLength - 1))}-${digest(whole).slice(0, digestLength)}`;
}
