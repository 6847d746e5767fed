// Vectors that move between the CPU and the GPU only when the other side needs them, after WebSpoc.
// Pages load it as /vectors.js. It uses only standard WebGPU, so it works in Chrome too.
"use strict";

Object.assign(window, (() => {
  /**
   * @typedef {Float32Array | Int32Array | Uint32Array} Numbers
   * @typedef {Float32ArrayConstructor | Int32ArrayConstructor | Uint32ArrayConstructor} Kind
   * @typedef {{ binding: number, name: string, type: GPUBufferBindingType, Kind: Kind | undefined }} Parameter
   */

  /** @type {Record<string, Kind>} */
  const KINDS = { f: Float32Array, i: Int32Array, u: Uint32Array };
  const DECLARATION = /@binding\s*\(\s*(\d+)\w?\s*\)[^;]*?\bvar\s*<\s*(\w+)\s*(,\s*read_write)?[^>]*>\s*(\w+)\s*:([^;]+)/g;
  const PACK_PIXELS = `
    @group(0) @binding(0) var image: texture_2d<f32>;
    @group(0) @binding(1) var<storage, read_write> pixels: array<u32>;
    @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) at: vec3u) {
      let size = textureDimensions(image);
      if (all(at.xy < size)) { pixels[at.y * size.x + at.x] = pack4x8unorm(textureLoad(image, at.xy, 0)); }
    }`;

  /** Nothing but the vector holds its buffer, so that is freed when the vector is collected. */
  class Vector {
    /** @type {Numbers | undefined} */
    #numbers;
    /** @type {GPUBuffer | undefined} */
    #buffer;
    /** @type {Promise<void> | undefined} */
    #download;
    /** Counts the kernels that may have changed it. */
    #changes = 0;

    /**
     * @param {Gpu} gpu
     * @param {Kind} Kind
     * @param {number} length
     * @param {Numbers} [numbers] without them it is zeros, which either side can make for itself
     */
    constructor(gpu, Kind, length, numbers) {
      if (!Object.values(KINDS).includes(Kind)) throw new TypeError("a vector holds a Float32Array, an Int32Array or a Uint32Array");
      if (!(Number.isInteger(length) && length > 0)) throw new RangeError(`a vector cannot have ${length} elements`);
      this.gpu = gpu;
      this.Kind = Kind;
      this.length = length;
      this.#numbers = numbers;
      /** Whether each side has the newest values. */
      this.isOn = { cpu: true, gpu: !numbers };
    }

    /**
     * Uploads it, unless the GPU has it. A kernel does this for its arguments.
     * @param {boolean} [isChanged] by the caller, so that the CPU's copy becomes stale
     * @returns {GPUBuffer}
     */
    toGpu(isChanged = false) {
      const { device } = this.gpu, { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
      this.#buffer ??= device.createBuffer({ size: 4 * this.length, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST });
      if (!this.isOn.gpu) {
        const start = performance.now();
        device.queue.writeBuffer(this.#buffer, 0, /** @type {Uint32Array<ArrayBuffer>} */ (this.#numbers));
        this.gpu.note("upload", this, start);
      }
      this.isOn = { cpu: this.isOn.cpu && !isChanged, gpu: true };
      this.#changes += Number(isChanged);
      return this.#buffer;
    }

    /**
     * Downloads it, unless the CPU has it.
     * @returns {Promise<Numbers>} to look at
     */
    async read() {
      while (!this.isOn.cpu) await (this.#download ??= this.#fetch().finally(() => { this.#download = undefined; }));
      return (this.#numbers ??= new this.Kind(this.length));
    }

    /**
     * Has `change` called with its numbers. The next kernel then uploads them again.
     * @param {(numbers: Numbers) => void} change
     */
    async edit(change) {
      while (!this.isOn.cpu || !this.#numbers) await this.read();
      this.isOn.gpu = false;
      change(this.#numbers);
    }

    async #fetch() {
      const [{ device }, size, start, changes] = [this.gpu, 4 * this.length, performance.now(), this.#changes];
      const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
      const encoder = device.createCommandEncoder();
      encoder.copyBufferToBuffer(this.toGpu(), 0, staging, 0, size);
      device.queue.submit([encoder.finish()]);
      await Promise.all([this.gpu.check(), staging.mapAsync(GPUMapMode.READ)]);
      this.#numbers = new this.Kind(staging.getMappedRange().slice(0));
      staging.destroy();
      this.isOn.cpu = changes === this.#changes;
      this.gpu.note("download", this, start);
    }
  }

  /**
   * @param {string} source
   * @returns {Parameter[]} a kernel's buffers, in the order of their bindings
   */
  function parametersOf(source) {
    const declarations = source.replace(/\/\*[^]*?\*\/|\/\/.*/g, " ").matchAll(DECLARATION);
    return Array.from(declarations, ([, binding, space, isWritten, name, type]) => {
      const [, scalar, ofVector] = /\b([fiu])32\b|\b(?:vec\d|mat\dx\d)([fiu])\b/.exec(type) ?? [];
      /** @type {GPUBufferBindingType} */
      const access = space === "uniform" ? "uniform" : isWritten ? "storage" : "read-only-storage";
      return { binding: Number(binding), name, type: access, Kind: KINDS[scalar ?? ofVector] };
    }).sort((a, b) => a.binding - b.binding);
  }

  class Gpu {
    /** How many there have been. */
    transfers = { upload: 0, download: 0 };
    /** @type {GPUComputePipeline | undefined} */
    #packPixels;
    /** @type {Error | undefined} After one, no vector can be trusted. */
    #failure;

    /** @param {GPUDevice} device */
    constructor(device) {
      this.device = device;
      device.pushErrorScope("validation");
    }

    /** @param {Numbers} numbers which are the vector's from now on */
    vector(numbers) { return new Vector(this, /** @type {Kind} */ (numbers.constructor), numbers.length, numbers); }

    /**
     * @param {Kind} Kind
     * @param {number} length
     */
    zeros(Kind, length) { return new Vector(this, Kind, length); }

    /**
     * Its pixels as straight RGBA, one in each Uint32. They do not pass through script.
     * @param {HTMLCanvasElement | OffscreenCanvas} canvas
     */
    fromCanvas(canvas) {
      const [{ device }, { width, height }, { TEXTURE_BINDING, COPY_DST, RENDER_ATTACHMENT }] = [this, canvas, GPUTextureUsage];
      const pixels = this.zeros(Uint32Array, width * height);
      const texture = device.createTexture({ size: [width, height], format: "rgba8unorm", usage: TEXTURE_BINDING | COPY_DST | RENDER_ATTACHMENT });
      device.queue.copyExternalImageToTexture({ source: canvas }, { texture }, [width, height]);
      this.#packPixels ??= device.createComputePipeline({ layout: "auto", compute: { module: device.createShaderModule({ code: PACK_PIXELS }) } });
      const entries = [texture.createView(), { buffer: pixels.toGpu(true) }].map((resource, binding) => ({ binding, resource }));
      this.#dispatch(this.#packPixels, this.#packPixels.getBindGroupLayout(0), entries, [width / 8, height / 8]);
      texture.destroy();
      return pixels;
    }

    /**
     * Checks and compiles WGSL whose buffers are in group 0. If that is wrong, the error has its `line`.
     * @param {string} source
     * @returns {Promise<(workgroups: number | number[], ...vectors: Vector[]) => void>} runs it, and does not wait
     */
    async kernel(source) {
      const [{ device }, parameters] = [this, parametersOf(source)];
      device.pushErrorScope("validation");
      const module = device.createShaderModule({ code: source });
      const [{ messages }] = await Promise.all([module.getCompilationInfo(), device.popErrorScope()]);
      for (const { type, lineNum: line, message } of messages) {
        if (type === "error") throw Object.assign(new TypeError(`line ${line} of the kernel: ${message}`), { line });
      }
      const entries = parameters.map(({ binding, type }) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } }));
      const layout = device.createBindGroupLayout({ entries });
      const pipeline = await device.createComputePipelineAsync({ layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }), compute: { module } });

      return (workgroups, ...vectors) => {
        if (vectors.length !== parameters.length) throw new TypeError(`the kernel takes ${parameters.length} vectors, and got ${vectors.length}`);
        parameters.forEach(({ name, Kind }, index) => {
          const fits = vectors[index] instanceof Vector && (Kind ?? vectors[index].Kind) === vectors[index].Kind;
          if (!fits) throw new TypeError(`the kernel's ${name} needs a vector${Kind ? ` of a ${Kind.name}` : ""}`);
        });
        const bound = parameters.map(({ binding, type }, index) => ({ binding, resource: { buffer: vectors[index].toGpu(type === "storage") } }));
        this.#dispatch(pipeline, layout, bound, [workgroups].flat());
      };
    }

    /**
     * @param {GPUComputePipeline} pipeline
     * @param {GPUBindGroupLayout} layout
     * @param {GPUBindGroupEntry[]} entries
     * @param {number[]} workgroups
     */
    #dispatch(pipeline, layout, entries, workgroups) {
      const [encoder, [x, y, z]] = [this.device.createCommandEncoder(), workgroups.map(Math.ceil)];
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, this.device.createBindGroup({ layout, entries }));
      pass.dispatchWorkgroups(x, y, z);
      pass.end();
      this.device.queue.submit([encoder.finish()]);
    }

    /** Waits until the GPU has done all that it was given. */
    async finish() {
      await Promise.all([this.check(), this.device.queue.onSubmittedWorkDone()]);
    }

    /** Throws if WebGPU has refused anything. A kernel that did not run must not pass for one that did. */
    async check() {
      const popped = this.device.popErrorScope();
      this.device.pushErrorScope("validation");
      const error = await popped;
      if (error) this.#failure ??= new Error(error.message);
      if (this.#failure) throw this.#failure;
    }

    /**
     * Counts a transfer, and puts it on the timeline.
     * @param {"upload" | "download"} direction
     * @param {Vector} vector
     * @param {number} start
     */
    note(direction, { length }, start) {
      this.transfers[direction]++;
      performance.measure(`vector ${direction}`, { start, detail: { bytes: 4 * length } });
    }
  }

  /** @returns {Promise<Gpu | null>} null without WebGPU */
  async function open() {
    const adapter = await navigator.gpu?.requestAdapter();
    return adapter ? new Gpu(await adapter.requestDevice()) : null;
  }

  return { vectors: { open } };
})());
