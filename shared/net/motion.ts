import { Metadata, Schema } from '@colyseus/schema';
import { SMOOTH_TICK, speedFieldOf } from '../protocol/smooth.ts';
import { KEPT_TICKS, Playhead } from './playhead.ts';

// biome-ignore lint/suspicious/noExplicitAny: a view's classes come with the handshake
type Any = any;

/** What the server said of an object's smooth fields, which holds from `tick` until it says otherwise. */
interface Course {
  tick: number;
  starts: number[];
  speeds: number[];
}

interface Layout {
  smooth: { name: string; speed: string }[];
  /** The fields below which there can be smooth ones. */
  branches: string[];
}

const layouts = new WeakMap<object, Layout>();

function canHoldSmooth(type: Any, seen = new Set<unknown>()): boolean {
  if (typeof type === 'string' || seen.has(type)) return false;
  seen.add(type);
  if (typeof type !== 'function') return canHoldSmooth(type.map ?? type.array ?? '', seen);
  const fields = Metadata.getFields(type);
  const parts = Object.values(fields);
  // A class with no fields stands for a union, and any of its options may have them.
  return parts.length === 0 || SMOOTH_TICK in fields || parts.some((part) => canHoldSmooth(part, seen));
}

function layoutOf({ constructor: Class }: object): Layout {
  let layout = layouts.get(Class);
  if (!layout) {
    const fields = Metadata.getFields(Class);
    const names = Object.keys(fields);
    const pairs = SMOOTH_TICK in fields ? names.map((name) => ({ name, speed: speedFieldOf(name) })) : [];
    layout = {
      smooth: pairs.filter(({ speed }) => speed in fields),
      branches: names.filter((name) => canHoldSmooth(fields[name])),
    };
    layouts.set(Class, layout);
  }
  return layout;
}

const guess = ({ tick: since, starts, speeds }: Course, field: number, tick: number) =>
  (starts[field] as number) + (speeds[field] as number) * Math.max(0, tick - since);

/** Moves a view's smooth fields on between the server's corrections, and between ticks. */
export class Motion {
  readonly #playhead: Playhead;
  /** Oldest first, as are the ticks of the last patches. */
  readonly #courses = new WeakMap<object, Course[]>();
  readonly #ticks: number[] = [];

  constructor(
    private readonly view: Any,
    tickMs?: number,
  ) {
    this.#playhead = new Playhead(tickMs);
  }

  set speed(speed: number) {
    this.#playhead.speed = speed;
  }

  /** Call it after each patch. It sets every smooth field to its value at the view's tick. */
  update(nowMs = performance.now()): void {
    const { tick } = this.view;
    this.#visit(this.view, tick);
    if (this.#ticks.at(-1) !== tick) this.#ticks.push(tick);
    if (this.#ticks.length > 2 * KEPT_TICKS) this.#ticks.shift();
    this.#playhead.update(tick, nowMs);
  }

  /** A copy of an object of the view, whose smooth fields are as they should be drawn at this moment. */
  at<Shown extends object>(object: Shown, nowMs: number): Shown {
    const courses = this.#courses.get(object);
    if (!courses) return object;
    const tick = this.#playhead.tick(nowMs);
    // A guess is known to be close only at a tick for which a patch came, so the path goes through those.
    const before = this.#ticks.findLast((each) => each <= tick) ?? (this.#ticks[0] as number);
    const after = this.#ticks.find((each) => each > before) ?? before;
    const progress = after > before ? Math.max(0, tick - before) / (after - before) : 0;
    const courseAt = (when: number) =>
      (courses.findLast((each) => each.tick <= when) ?? courses[0]) as Course;
    const [earlier, later] = [courseAt(before), courseAt(after)];
    const copy: Any = { ...object };
    for (const [field, { name }] of layoutOf(object).smooth.entries()) {
      const from = guess(earlier, field, before);
      copy[name] = from + (guess(later, field, after) - from) * progress;
    }
    return copy;
  }

  #visit(object: Any, tick: number): void {
    const { smooth, branches } = layoutOf(object);
    if (smooth.length > 0) this.#advance(object, smooth, tick);
    for (const name of branches) {
      const child = object[name];
      if (Schema.isSchema(child)) this.#visit(child, tick);
      else child?.forEach((item: unknown) => void this.#visit(item, tick));
    }
  }

  #advance(object: Any, smooth: Layout['smooth'], tick: number): void {
    const courses = this.#courses.get(object);
    let course = courses?.[courses.length - 1];
    if (!course || !this.#isStillOn(course, object, smooth, tick))
      course = this.#addCourse(object, smooth, tick);
    let field = 0;
    for (const { name } of smooth) {
      if (course.speeds[field] !== 0) object[name] = guess(course, field, tick);
      field++;
    }
  }

  #isStillOn(course: Course, object: Any, smooth: Layout['smooth'], tick: number): boolean {
    const since = object[SMOOTH_TICK];
    if (since !== undefined && course.tick !== tick) return since === course.tick;
    // The tick tells nothing of a second patch within it, or in a view that a game's own `project` fills.
    return smooth.every(
      ({ name, speed }, field) =>
        object[name] === course.starts[field] && (object[speed] ?? 0) === course.speeds[field],
    );
  }

  /** The server sends all of an object's smooth fields together, so none still holds a guess of ours. */
  #addCourse(object: Any, smooth: Layout['smooth'], tick: number): Course {
    const courses = this.#courses.get(object) ?? [];
    const course = {
      tick: object[SMOOTH_TICK] ?? tick,
      starts: smooth.map(({ name }) => object[name]),
      speeds: smooth.map(({ speed }) => object[speed] ?? 0),
    };
    if (courses.at(-1)?.tick === course.tick) courses.pop();
    while ((courses[1]?.tick ?? Number.POSITIVE_INFINITY) <= (this.#ticks[0] as number)) courses.shift();
    courses.push(course);
    this.#courses.set(object, courses);
    return course;
  }
}
