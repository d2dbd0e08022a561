import { figure } from './wording.ts';

export interface Line {
  label: string;
  points: [x: number, y: number | undefined][];
}

export interface Plot {
  title: string;
  xLabel: string;
  lines: Line[];
}

export const COLOURS = ['#0e7c95', '#d1780f', '#7a5bc7', '#5b6478'];
const [WIDTH, HEIGHT] = [520, 260];
const AREA = { left: 56, right: WIDTH - 20, top: 58, bottom: HEIGHT - 42 };

export const escapeMarkup = (text: string): string =>
  text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

export const svgText = (x: number, y: number, text: string, attributes = ''): string =>
  `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" ${attributes}>${escapeMarkup(text)}</text>`;

/** It has its own background, so that it also reads on a dark page. */
export const svgDocument = (title: string, width: number, height: number, parts: string[]): string =>
  [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" role="img" font-family="system-ui, sans-serif" font-size="12" fill="#5b6478">`,
    `<title>${escapeMarkup(title)}</title>`,
    `<rect width="${width}" height="${height}" rx="10" fill="#fff"/>`,
    svgText(16, 26, title, 'font-size="15" font-weight="600" fill="#23324a"'),
    ...parts,
    '</svg>\n',
  ].join('\n');

/** Round numbers from 0 to the largest value or just past it. */
function marksUpTo(values: number[]): number[] {
  const largest = Math.max(...values, 0) || 1;
  const power = 10 ** Math.floor(Math.log10(largest / 5));
  const step = power * ([1, 2, 5].find((factor) => factor * power * 5 >= largest) ?? 10);
  return Array.from({ length: Math.ceil(largest / step) + 1 }, (_, index) => index * step);
}

/** An SVG with both axes from 0. A line has a gap where nothing was seen. Nothing, if there is no point to draw. */
export function linePlot({ title, xLabel, lines: given }: Plot): string {
  const lines = given.filter(({ points }) => points.some(([, y]) => y !== undefined));
  if (lines.length === 0) return '';
  const { left, right, top, bottom } = AREA;
  const points = lines.flatMap((line) => line.points);
  const xMarks = marksUpTo(points.map(([x]) => x));
  const yMarks = marksUpTo(points.map(([, y = 0]) => y));
  const across = (x: number) => left + ((right - left) * x) / (xMarks.at(-1) as number);
  const up = (y: number) => bottom - ((bottom - top) * y) / (yMarks.at(-1) as number);
  const pathOf = (line: Line) =>
    line.points
      .map(([x, y], index) => {
        if (y === undefined) return '';
        const place = `${across(x).toFixed(1)} ${up(y).toFixed(1)}`;
        // A stroke of no length shows a lone point as a dot.
        return line.points[index - 1]?.[1] === undefined ? `M${place}h0` : `L${place}`;
      })
      .join('');
  const legend = lines.map(
    ({ label }, index) =>
      `<tspan dx="${index && 14}" fill="${COLOURS[index]}">● ${escapeMarkup(label)}</tspan>`,
  );
  return svgDocument(title, WIDTH, HEIGHT, [
    `<text x="16" y="44">${legend.join('')}</text>`,
    ...yMarks.map((y) => `<path d="M${left} ${up(y).toFixed(1)}H${right}" stroke="#e4e7ee"/>`),
    ...yMarks.map((y) => svgText(left - 8, up(y) + 4, figure(y), 'text-anchor="end"')),
    ...xMarks.map((x) => svgText(across(x), bottom + 17, figure(x), 'text-anchor="middle"')),
    svgText((left + right) / 2, HEIGHT - 9, xLabel, 'text-anchor="middle"'),
    // The first line is drawn last, so that it shows where another runs along it.
    ...lines
      .map(
        (line, index) =>
          `<path d="${pathOf(line)}" fill="none" stroke="${COLOURS[index]}" stroke-width="2" stroke-linejoin="round" stroke-linecap="round"/>`,
      )
      .reverse(),
  ]);
}
