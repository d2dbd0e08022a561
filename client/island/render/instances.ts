import {
  type BufferGeometry,
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  type Material,
  Mesh,
} from 'three';

/** Copies of one shape in one draw call. It is filled afresh for each frame, and grows as needed. */
export class Instances {
  readonly mesh: Mesh<InstancedBufferGeometry>;
  protected values = new Float32Array();
  #buffer!: InstancedInterleavedBuffer;
  #count = 0;
  readonly #stride: number;

  /** Each of `fields` is a `vec4` attribute of the material's shader. */
  constructor(
    shape: BufferGeometry,
    material: Material,
    private readonly fields: readonly string[],
  ) {
    // A copy, since growing disposes of the geometry, and with it any buffer that another shares.
    const { index, attributes } = shape.clone();
    const geometry = Object.assign(new InstancedBufferGeometry(), { index, attributes });
    this.mesh = new Mesh(geometry, material);
    this.mesh.frustumCulled = false;
    this.#stride = fields.length * 4;
    this.#resize(32);
  }

  /** Hands what was added to the renderer, and starts the next frame empty. */
  flush(): void {
    this.mesh.visible = this.#count > 0;
    this.mesh.geometry.instanceCount = this.#count;
    this.#buffer.clearUpdateRanges();
    this.#buffer.addUpdateRange(0, this.#count * this.#stride);
    this.#buffer.needsUpdate = true;
    this.#count = 0;
  }

  /** Where in `values` the next instance starts. */
  protected claim(): number {
    if (this.#count * this.#stride === this.values.length) this.#resize(this.#count * 2);
    return this.#count++ * this.#stride;
  }

  protected put(at: number, x: number, y: number, z: number, w: number): void {
    const { values } = this;
    values[at] = x;
    values[at + 1] = y;
    values[at + 2] = z;
    values[at + 3] = w;
  }

  #resize(capacity: number): void {
    const values = new Float32Array(capacity * this.#stride);
    values.set(this.values);
    this.values = values;
    // The renderer remembers a geometry's capacity until it is disposed of.
    this.mesh.geometry.dispose();
    this.#buffer = new InstancedInterleavedBuffer(values, this.#stride).setUsage(DynamicDrawUsage);
    this.fields.forEach((field, index) => {
      this.mesh.geometry.setAttribute(field, new InterleavedBufferAttribute(this.#buffer, 4, index * 4));
    });
  }
}
