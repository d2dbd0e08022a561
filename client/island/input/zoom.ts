import { clamp } from '../../../shared/math/clamp.ts';

const NEAREST = 0.6;
const PER_WHEEL_PIXEL = 0.001;

/** A factor above 1 goes farther away. */
export const zoomed = (zoom: number, factor: number, farthest: number): number =>
  clamp(zoom * factor, NEAREST, farthest);

export const wheelFactor = ({ deltaY }: WheelEvent): number => Math.exp(deltaY * PER_WHEEL_PIXEL);
