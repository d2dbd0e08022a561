import { COLOURS, svgDocument, svgText } from '../../dist/server/loadtest/plot.js';
import { figure } from '../../dist/server/loadtest/wording.js';

const [WIDTH, LEFT, LONGEST, ROW] = [640, 140, 420, 26];

/** Groups of bars, each on its own scale, with a whisker for the range. The first bar of each is grey. */
export function barPlot(title, groups) {
  let y = 36;
  const parts = groups.flatMap((group) => {
    const across = (value) =>
      (LEFT + (LONGEST * value) / Math.max(...group.bars.map(({ most }) => most))).toFixed(1);
    y += ROW;
    const heading = svgText(16, y, group.title, 'font-weight="600"');
    const bars = group.bars.flatMap(({ label, median, least, most }, index) => {
      y += ROW;
      return [
        svgText(LEFT - 10, y, label, 'text-anchor="end"'),
        `<path d="M${LEFT} ${y - 4}H${across(median)}" stroke="${index ? COLOURS[0] : '#aab1c0'}" stroke-width="18"/>`,
        `<path d="M${across(least)} ${y - 4}H${across(most)}" stroke="#23324a" stroke-width="2"/>`,
        svgText(Number(across(most)) + 8, y, figure(median), 'fill="#23324a" font-weight="600"'),
      ];
    });
    y += 10;
    return [heading, ...bars];
  });
  return svgDocument(title, WIDTH, y + 12, parts);
}
