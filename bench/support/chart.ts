import { count } from './figures.ts';

export interface Series {
  readonly title: string;
  /** Objects, and what they cost. */
  readonly points: readonly (readonly [objects: number, cost: number])[];
}

const panel = { width: 300, height: 170, left: 60, top: 40, gap: 90 };

/** The least of 1, 2, 4, 6, 8 or 10 times a power of ten that is not below the value. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

function draw({ title, points }: Series, index: number): string {
  const { width, height } = panel;
  const mostObjects = Math.max(...points.map(([objects]) => objects));
  const mostCost = roundUp(Math.max(...points.map(([, cost]) => cost)));
  const x = (objects: number): number => Math.round((objects / mostObjects) * width);
  const y = (cost: number): number => Math.round(height - (cost / mostCost) * height);
  const grid = [0, 0.5, 1].flatMap((part) => [
    `<path d="M0 ${y(part * mostCost)}h${width}" stroke="#ddd"/>`,
    `<text x="-8" y="${y(part * mostCost) + 4}" text-anchor="end">${count(part * mostCost)}</text>`,
    `<text x="${x(part * mostObjects)}" y="${height + 18}" text-anchor="middle">${count(part * mostObjects)}</text>`,
  ]);
  const line = points.map(([objects, cost]) => `${x(objects)},${y(cost)}`).join(' ');
  return [
    `<g transform="translate(${panel.left + index * (width + panel.gap)} ${panel.top})">`,
    `<text y="-16" font-weight="bold">${title}</text>`,
    ...grid,
    `<text x="${width / 2}" y="${height + 36}" text-anchor="middle">objects</text>`,
    `<polyline points="${line}" fill="none" stroke="#1f6feb" stroke-width="2"/>`,
    ...points.map(([objects, cost]) => `<circle cx="${x(objects)}" cy="${y(cost)}" r="3.5" fill="#1f6feb"/>`),
    '</g>',
  ].join('\n');
}

/** An SVG with one panel a series. Both axes are linear and start at zero, so linear growth is a straight line. */
export function chart(title: string, series: readonly Series[]): string {
  const size = `width="${series.length * (panel.width + panel.gap) + 10}" height="${panel.top + panel.height + 50}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12" fill="#222">`,
    `<title>${title}</title>`,
    `<rect ${size} fill="#fff"/>`,
    ...series.map(draw),
    '</svg>\n',
  ].join('\n');
}
