import { OPERATION } from '@colyseus/schema';
import { withRoom } from '../../../shared/math/with-room.ts';
import { type Codec, checkType, generate, type Run, type Sent, type Table, writeRef } from './codec.ts';
import { out } from './patch-writer.ts';
import type { Field, ObjectShape, PrimitiveShape, Shape } from './shape.ts';

/** Where a row keeps one field of the wire. It has a `codec` unless it is a primitive. */
interface Column {
  index: number;
  store: 'numbers' | 'others';
  offset: number;
  type?: string;
  codec?: Codec;
}

/** The source that compares one primitive field. */
interface Comparison {
  source: Field['source'];
  cell: string;
  read: string;
  send: string;
}

/** A smooth field is sent in 32 bits unless that would use up more than this share of its error. */
const ROUNDING_SHARE = 1 / 16;

/** Source for the ref id of the row that is being compared. */
const REF = 'numbers[numbersAt] | 0';
const NO_ROWS = new Float64Array(0);

const isNumeric = (shape: Shape) => shape.kind === 'primitive' && !['string', 'boolean'].includes(shape.type);

const joinAll = <Key extends string>(parts: Record<Key, string>[], key: Key, between: string) =>
  parts.map((part) => part[key]).join(between);

export class ObjectCodec implements Codec<number> {
  readonly update: Codec<number>['update'];
  readonly #columns: Column[] = [];
  /** A row's first number is its ref id. */
  readonly #width = { numbers: 1, others: 0 };
  readonly #primitives: Comparison[];
  /** The source that follows that of the primitives. */
  readonly #compareRest: string;
  readonly #scope: Record<string, unknown> = { checkType, codec: this };

  /** `id` is its place among the tables. */
  constructor(
    shape: ObjectShape,
    private readonly id: number,
    codecOf: (shape: Shape) => Codec,
  ) {
    const exact = shape.fields.filter(({ smooth }) => !smooth);
    const children = exact.filter((field) => field.shape.kind !== 'primitive');
    const primitives = exact.filter((field) => !children.includes(field));
    this.#primitives = primitives.map((field) => this.#comparePrimitive(field));
    const steps = children.map((field) => this.#compareChild(field, codecOf(field.shape)));
    if (shape.smoothTickIndex !== undefined) steps.push(this.#compareSmooth(shape, shape.smoothTickIndex));
    this.#compareRest = steps.join('\n');
    this.update = generate(this.#openTable + this.#findRow + this.#compareRow(this.#primitives), this.#scope);
  }

  /** The engine would not inline a function as long as `update`, and calling it costs more than comparing an object. */
  generateRun(key?: string): Run {
    // An id that is shown is in the row already, which saves reading another list.
    const shownId = this.#primitives.find(({ source }) => source === key);
    const hasOtherId = `value[${JSON.stringify(key)}] !== ${shownId?.cell ?? 'ids[at]'}`;
    const body = `
      const end = Math.min(nodes.length, items.length);
      if (at >= end || typeof nodes[at] !== 'number') return at;
      ${this.#openTable}
      for (at |= 0; at < end; at++) {
        const node = nodes[at], value = items[at];
        if (typeof node !== 'number') break;
        ${this.#findRow}
        if (${key !== undefined && hasOtherId}) break;
        ${this.#compareRow(this.#primitives.filter((each) => each !== shownId))}
      }
      return at;`;
    return generate(body, this.#scope, 'sent, nodes, items, at, ids');
  }

  create(sent: Sent, _value: unknown, ref = sent.takeRef()): number {
    sent.tables[this.id] ??= { rowCount: 0, numbers: NO_ROWS, others: [], freeRows: [] };
    const table = this.#tableOf(sent);
    const row = table.freeRows.pop() ?? table.rowCount++;
    table.numbers = withRoom(table.numbers, table.rowCount * this.#width.numbers);
    this.#empty(table, row);
    table.numbers[row * this.#width.numbers] = ref;
    return row;
  }

  refOf(sent: Sent, row: number): number {
    return (this.#tableOf(sent).numbers[row * this.#width.numbers] as number) | 0;
  }

  writeAll(sent: Sent, row: number): void {
    const ref = this.refOf(sent, row);
    for (const column of this.#columns) {
      const held = this.#read(sent, row, column);
      if (held === undefined || Number.isNaN(held)) continue;
      out.operation(ref, OPERATION.ADD | column.index);
      if (column.codec) {
        writeRef(sent, column.codec, held);
        column.codec.writeAll(sent, held);
      } else out.primitive(column.type as string, held);
    }
  }

  release(sent: Sent, row: number): void {
    for (const column of this.#columns) {
      const child = column.codec && this.#read(sent, row, column);
      if (child !== undefined) column.codec?.release(sent, child);
    }
    const table = this.#tableOf(sent);
    sent.dropRef(this.refOf(sent, row));
    this.#empty(table, row);
    table.freeRows.push(row);
  }

  /** Drops a field's object or collection, adds one for `value`, or both. Returns the new node, if any. */
  replaceChild(sent: Sent, row: number, { index, codec }: Required<Column>, old: unknown, value: unknown) {
    if (old !== undefined) codec.release(sent, old);
    const code = (old === undefined ? 0 : OPERATION.DELETE) | (value === undefined ? 0 : OPERATION.ADD);
    // Straight after a ref id, a decoder would take this operation on field 21 for the mark of a type id.
    if (code === OPERATION.DELETE_AND_ADD) out.forgetRef();
    out.operation(this.refOf(sent, row), code | index);
    if (value === undefined) return undefined;
    const child = codec.create(sent, value);
    writeRef(sent, codec, child);
    return child;
  }

  #tableOf(sent: Sent): Table {
    return sent.tables[this.id] as Table;
  }

  #read(sent: Sent, row: number, { store, offset }: Column): unknown {
    return this.#tableOf(sent)[store][row * this.#width[store] + offset];
  }

  #empty(table: Table, row: number): void {
    const { numbers, others } = this.#width;
    for (let at = row * numbers; at < (row + 1) * numbers; at++) table.numbers[at] = Number.NaN;
    for (let at = row * others; at < (row + 1) * others; at++) table.others[at] = undefined;
  }

  // The rest writes the source of `update`.

  get #openTable(): string {
    return `const table = sent.tables[${this.id}], numbers = table.numbers, others = table.others;`;
  }

  get #findRow(): string {
    const { numbers, others } = this.#width;
    return `const numbersAt = (node * ${numbers}) | 0, othersAt = (node * ${others}) | 0;`;
  }

  /** All fields are read before any is sent, which lets the engine check the object's layout only once. */
  #compareRow(primitives: Comparison[]): string {
    return [joinAll(primitives, 'read', '\n'), joinAll(primitives, 'send', '\n'), this.#compareRest].join(
      '\n',
    );
  }

  /** Gives the generated code a name for a value. */
  #name(value: unknown): string {
    const name = `given${Object.keys(this.#scope).length}`;
    this.#scope[name] = value;
    return name;
  }

  /** Widens each row by a cell, and returns the source that reads or writes it. */
  #addCell(store: Column['store'], column?: Omit<Column, 'store' | 'offset'>): string {
    const offset = this.#width[store]++;
    if (column) this.#columns.push({ ...column, store, offset });
    return `${store}[(${store}At + ${offset}) | 0]`;
  }

  #valueOf({ source }: Field): string {
    if (typeof source === 'function') return `${this.#name(source)}(value, sent.world)`;
    return `value[${JSON.stringify(source)}]`;
  }

  #send(index: number, type: string, value: string): string {
    // Most of a patch is these. Passed to a method that the engine does not inline, each would be boxed first.
    if (type === 'float64')
      return `{
        const ref = ${REF};
        if (out.ref !== ref) out.switchTo(ref);
        const offset = out.offset;
        out.bytes[offset] = ${OPERATION.ADD | index};
        out.floats.setFloat64(offset + 1, ${value}, true);
        out.offset = offset + 9;
      }`;
    const write = type in out ? `${type}(${value})` : `primitive(${JSON.stringify(type)}, ${value})`;
    return `out.operation(${REF}, ${OPERATION.ADD | index}); out.${write};`;
  }

  #compareChild(field: Field, codec: Codec): string {
    const cell = this.#addCell('others', { index: field.index, codec });
    const child = this.#name(codec);
    const isOtherOption = codec.fits ? `|| (now !== undefined && !${child}.fits(${cell}, now))` : '';
    return `{
      const now = ${this.#valueOf(field)} ?? undefined;
      if ((now === undefined) !== (${cell} === undefined) ${isOtherOption})
        ${cell} = codec.replaceChild(sent, node, ${this.#name(this.#columns.at(-1))}, ${cell}, now);
      if (now !== undefined) ${child}.update(sent, ${cell}, now);
    }`;
  }

  #comparePrimitive(field: Field): Comparison {
    const { index, source } = field;
    const shape = field.shape as PrimitiveShape;
    const now = `now${index}`;
    const isNumber = isNumeric(shape);
    const cell = this.#addCell(isNumber ? 'numbers' : 'others', { index, type: shape.type });
    const differs = isNumber
      ? `${now} === ${now} || ${cell} === ${cell}`
      : `(${now} ??= undefined) !== ${cell}`;
    return {
      source,
      cell,
      read: `let ${now} = ${this.#valueOf(field)}${isNumber ? ' ?? NaN' : ''};`,
      send: `if (${now} !== ${cell} && (${differs})) {
        if (${isNumber ? `${now} === ${now}` : `${now} !== undefined`}) {
          if (typeof ${now} !== '${isNumber ? 'number' : shape.type}') checkType(${this.#name(shape)}, ${now});
          ${this.#send(index, shape.type, now)}
        } else out.operation(${REF}, ${OPERATION.DELETE | index});
        ${cell} = ${now};
      }`,
    };
  }

  /**
   * A client guesses each smooth field from the value and speed that it was last sent. The same guess is made here,
   * and only when one is too far off are the object's smooth fields sent again.
   */
  #compareSmooth({ fields }: ObjectShape, tickIndex: number): string {
    const since = this.#addCell('numbers', { index: tickIndex, type: 'number' });
    const parts = fields.flatMap((field) => {
      if (!field.smooth) return [];
      const { index } = field;
      const { within, speedIndex } = field.smooth;
      const now = `now${index}`;
      const start = this.#addCell('numbers', { index, type: 'number' });
      const speed = this.#addCell('numbers', { index: speedIndex, type: 'number' });
      const previous = this.#addCell('numbers');
      return {
        read: `const ${now} = ${this.#valueOf(field)};`,
        isClose: `Math.abs(${start} + ${speed} * age - ${now}) <= ${within}`,
        correct: `{
          if (typeof ${now} !== 'number') checkType(${this.#name(field.shape)}, ${now});
          const short = Math.fround(${now});
          const start = Math.abs(short - ${now}) <= ${within * ROUNDING_SHARE} ? short : ${now};
          const measured = Math.fround((${now} - ${previous}) / sent.elapsedTicks);
          const speed = Number.isFinite(measured) ? measured : 0;
          ${this.#send(index, 'number', `${start} = start`)}
          if (speed !== ${speed}) { ${this.#send(speedIndex, 'number', `${speed} = speed`)} }
        }`,
        remember: `${previous} = ${now};`,
      };
    });
    return `
      const age = sent.tick - ${since};
      ${joinAll(parts, 'read', '\n')}
      if (!(${joinAll(parts, 'isClose', ' && ')})) {
        ${joinAll(parts, 'correct', '\n')}
        ${this.#send(tickIndex, 'number', `${since} = sent.tick`)}
      }
      ${joinAll(parts, 'remember', '\n')}`;
  }
}
