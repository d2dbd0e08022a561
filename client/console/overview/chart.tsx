import { useEffect, useRef } from 'preact/hooks';
import UPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { clockOf } from '../parts/format.ts';

interface ChartProps {
  title: string;
  labels: string[];
  /** Seconds since 1970, and then the values of each line. */
  data: UPlot.AlignedData;
  wholeNumbers?: boolean;
}

const HEIGHT = 150;
const SHORTEST_SECONDS = 60;
const COLOURS = ['#1596b4', '#dd8419'];
const WHOLE_STEPS = [1, 10, 100, 1000, 10_000].flatMap((power) => [power, 2 * power, 5 * power]);
/** Greys that read on a light and on a dark page. */
const AXIS = {
  stroke: '#7c889f',
  font: '12px system-ui, sans-serif',
  grid: { stroke: '#7c889f2e', width: 1 },
  ticks: { show: false },
};

const clock = (seconds: number) => clockOf(seconds * 1000);

function optionsOf({ labels, wholeNumbers }: ChartProps): UPlot.Options {
  return {
    width: 300,
    height: HEIGHT,
    cursor: { y: false, drag: { x: false }, sync: { key: 'ops' } },
    scales: {
      x: { range: (_, first, last) => [Math.min(first, last - SHORTEST_SECONDS), last] },
      y: { range: (_, _least, most) => [0, Math.max(1, most * 1.15)] },
    },
    axes: [
      { ...AXIS, size: 28, space: 90, values: (_, marks) => marks.map(clock) },
      { ...AXIS, size: 46, ...(wholeNumbers && { incrs: WHOLE_STEPS }) },
    ],
    series: [
      { label: 'At', value: (_, seconds) => (seconds ? clock(seconds) : '') },
      ...labels.map((label, line) => ({ label, stroke: COLOURS[line], width: 2, points: { show: false } })),
    ],
  };
}

export function Chart(props: ChartProps) {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<UPlot | undefined>(undefined);
  useEffect(() => {
    const element = box.current as HTMLDivElement;
    const made = new UPlot(optionsOf(props), props.data, element);
    const resizing = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizing.observe(element);
    plot.current = made;
    return () => {
      resizing.disconnect();
      made.destroy();
    };
  }, []);
  useEffect(() => {
    const shown = plot.current as UPlot;
    shown.batch(() => shown.setData(props.data));
    if ((shown.cursor.left ?? -1) < 0) shown.setLegend({ idx: props.data[0].length - 1 });
  }, [props.data]);
  return (
    <section class="card">
      <h2>{props.title}</h2>
      <div ref={box} />
    </section>
  );
}
