// The compute part of WebGPU: https://www.w3.org/TR/webgpu/
// Each call becomes a command of protocol/src/gpu/compute.rs, which wgpu checks in the GPU process.
"use strict";

(/** @param {Host} host */ (host) => {
  /** @typedef {Record<string, any>} Descriptor */

  /** @param {string} names */
  const bits = (names) => Object.freeze(Object.fromEntries(names.split(" ").map((name, bit) => [name, 1 << bit])));
  const GPUBufferUsage = bits("MAP_READ MAP_WRITE COPY_SRC COPY_DST INDEX VERTEX UNIFORM STORAGE INDIRECT QUERY_RESOLVE");
  const GPUTextureUsage = bits("COPY_SRC COPY_DST TEXTURE_BINDING STORAGE_BINDING RENDER_ATTACHMENT");
  const GPUShaderStage = bits("VERTEX FRAGMENT COMPUTE");
  const GPUMapMode = bits("READ WRITE");

  class GPUError {
    /** @param {string} message */
    constructor(message) { this.message = message; }
  }
  class GPUValidationError extends GPUError {}
  class GPUOutOfMemoryError extends GPUError {}
  class GPUInternalError extends GPUError {}
  class GPUPipelineError extends DOMException {
    constructor(message = "", { reason = "validation" } = {}) {
      super(message, "GPUPipelineError");
      this.reason = reason;
    }
  }
  /** @type {Record<string, typeof GPUError>} */
  const ERRORS = { validation: GPUValidationError, "out-of-memory": GPUOutOfMemoryError, internal: GPUInternalError };

  /** @type {GpuHost} */
  let gpu;
  /** @param {unknown} question */
  const ask = (question) => Object.values(JSON.parse(gpu.ask(JSON.stringify(question))))[0];
  const nextTask = () => new Promise((resolve) => host.queueTask(() => resolve(undefined)));
  let lastFence = Promise.resolve();

  /** Is fulfilled when the GPU has done the work of this task, and after any earlier such promise. The page runs on meanwhile. */
  async function gpuDone() {
    await nextTask();
    const fence = gpu.insertFence();
    lastFence = lastFence.then(() => new Promise((resolve) => gpu.whenPassed(fence, () => resolve())));
    await lastFence;
  }

  /** @param {string} why */
  const refusal = (why) => new DOMException(why, "OperationError");

  /** @param {string} api */
  function lack(api) {
    host.noteMissing(api);
    throw new DOMException(`${api} is not part of browserlab's WebGPU, which only computes`, "NotSupportedError");
  }

  /**
   * @param {any} given an origin or an extent, as a list or by name
   * @param {number} fallback
   * @returns {[number, number]}
   */
  const pair = (given, fallback) => [given?.[0] ?? given?.x ?? given?.width ?? fallback, given?.[1] ?? given?.y ?? given?.height ?? fallback];

  /** A device's way to the GPU process, and what catches the errors that come back. */
  class Line {
    /** @type {Line | undefined} The one whose commands may have errors that have not been fetched. */
    static unchecked;
    /** @type {{ filter: string, error: GPUError | null }[]} */
    scopes = [];

    /** @param {EventTarget} device */
    constructor(device) { this.device = device; }

    /** Call it before anything goes to the GPU process. */
    use() {
      if (Line.unchecked === this) return;
      Line.check();
      Line.unchecked = this;
      gpuDone().then(Line.check);
    }

    /** @param {object} command */
    send(command) {
      this.use();
      gpu.send(JSON.stringify(command));
    }

    static check() {
      const line = Line.unchecked;
      Line.unchecked = undefined;
      if (line) for (const [filter, message] of ask("Errors")) line.deliver(filter, message);
    }

    /** @param {string} message of an error that is found on this side */
    refuse(message) {
      Line.check();
      this.deliver("validation", message);
    }

    /**
     * @param {string} filter
     * @param {string} message
     */
    deliver(filter, message) {
      const [error, scope] = [new ERRORS[filter](message.trim()), this.scopes.filter((one) => one.filter === filter).pop()];
      if (scope) return void (scope.error ??= error);
      host.queueTask(() => {
        const event = Object.assign(new Event("uncapturederror", { cancelable: true }), { error });
        if (this.device.dispatchEvent(event)) host.warn(`WebGPU: ${error.message}`);
      });
    }
  }

  const LINE = Symbol("line"), HANDLE = Symbol("handle"), KEPT = Symbol("kept"), STEPS = Symbol("steps"), RECORD = Symbol("record");

  /** Something in the GPU process. In a command it stands for its id. */
  class Resource {
    /**
     * @param {Line} line
     * @param {Descriptor} descriptor
     * @param {string} command the one that makes it
     * @param {unknown[]} details the rest of that, which it keeps alive
     * @param {number} [bytes]
     */
    constructor(line, { label = "" }, command, details, bytes = 0) {
      this.label = label;
      this[LINE] = line;
      this[HANDLE] = gpu.createHandle(bytes);
      this[KEPT] = details;
      line.send({ [command]: [this, ...details] });
    }

    toJSON() { return this[HANDLE].id; }
  }

  /** One that holds memory. */
  class Storage extends Resource {
    destroy() {
      this[LINE].send({ Destroy: this });
      this[HANDLE].discount();
    }
  }

  /**
   * @template T
   * @param {new (...details: any[]) => T} Kind
   * @param {unknown} value
   * @returns {T}
   */
  function expect(Kind, value) {
    if (value instanceof Kind) return value;
    throw new TypeError(`expected a ${Kind.name}`);
  }

  class GPUBindGroupLayout extends Resource {}
  class GPUPipelineLayout extends Resource {}
  class GPUBindGroup extends Resource {}

  class GPUShaderModule extends Resource {
    async getCompilationInfo() {
      await nextTask();
      return { messages: ask({ Faults: this }).map((/** @type {object} */ fault) => ({ type: "error", ...fault })) };
    }
  }

  class GPUComputePipeline extends Resource {
    /** @param {number} index */
    getBindGroupLayout(index) { return new GPUBindGroupLayout(this[LINE], {}, "TakeGroupLayout", [this, index]); }
  }

  class GPUTextureView {
    label = "";
    /** @param {GPUTexture} texture */
    constructor(texture) { this[KEPT] = texture; }
  }

  class GPUTexture extends Storage {
    /**
     * @param {Line} line
     * @param {Descriptor} descriptor
     */
    constructor(line, descriptor) {
      const { size, format, usage, dimension = "2d", mipLevelCount = 1, sampleCount = 1 } = descriptor;
      const [[width, height], depthOrArrayLayers] = [pair(size, 1), size?.[2] ?? size?.depthOrArrayLayers ?? 1];
      if (dimension !== "2d" || mipLevelCount * sampleCount * depthOrArrayLayers !== 1) lack("a GPUTexture with layers, levels or samples");
      super(line, descriptor, "CreateTexture", [[width, height], format, usage], width * height * (format === "rgba32float" ? 16 : 4));
      Object.assign(this, { width, height, depthOrArrayLayers, mipLevelCount, sampleCount, dimension, format, usage });
    }

    createView() { return new GPUTextureView(this); }
  }

  class GPUBuffer extends Storage {
    mapState = "unmapped";
    #mapping = { offset: 0, end: 0, writes: false };
    /** @type {[number, ArrayBuffer][]} What `getMappedRange` has given out, each with its offset. */
    #ranges = [];
    /** @type {Uint8Array | undefined} Only script changes a buffer that it can map for writing, so its bytes are known here. */
    #written;

    /**
     * @param {Line} line
     * @param {Descriptor} descriptor
     */
    constructor(line, descriptor) {
      const [size, { usage, mappedAtCreation = false }] = [Math.trunc(descriptor.size), descriptor];
      if (mappedAtCreation && size % 4) throw new RangeError("a buffer that starts out mapped must have a multiple of 4 bytes");
      super(line, descriptor, "CreateBuffer", [size, usage, Boolean(mappedAtCreation)], size);
      /** @type {number} */
      this.size = size;
      /** @type {number} */
      this.usage = usage;
      if (mappedAtCreation) [this.mapState, this.#mapping] = ["mapped", { offset: 0, end: size, writes: true }];
    }

    /** @param {number} mode */
    async mapAsync(mode, offset = 0, size = Math.max(0, this.size - offset)) {
      const fault = [
        [this.mapState !== "unmapped", `the buffer is ${this.mapState} already`],
        [![GPUMapMode.READ, GPUMapMode.WRITE].includes(mode) || !(this.usage & mode), "the buffer's usage does not allow that mode"],
        [offset % 8 || size % 4 || offset + size > this.size, "the range is not aligned, or not all in the buffer"],
      ].find(([holds]) => holds)?.[1];
      if (fault) {
        this[LINE].refuse(`mapAsync: ${fault}`);
        throw refusal(String(fault));
      }
      const mapping = { offset, end: offset + size, writes: mode === GPUMapMode.WRITE };
      [this.mapState, this.#mapping] = ["pending", mapping];
      await gpuDone();
      if (this.mapState !== "pending" || this.#mapping !== mapping) throw new DOMException("the buffer was unmapped meanwhile", "AbortError");
      this.mapState = "unmapped";
      this[LINE].use();
      if (!ask({ Map: [this, { start: offset, end: mapping.end }, mapping.writes] })) throw refusal("the buffer is invalid or destroyed");
      this.mapState = "mapped";
    }

    getMappedRange(offset = 0, size = Math.max(0, this.size - offset)) {
      if (this.mapState !== "mapped") throw refusal("the buffer is not mapped");
      const overlaps = this.#ranges.some(([start, other]) => start < offset + size && offset < start + other.byteLength);
      if (offset % 8 || size % 4 || offset < this.#mapping.offset || offset + size > this.#mapping.end || overlaps) {
        throw refusal("the range is not aligned, is not all mapped, or overlaps an earlier one");
      }
      const bytes = new Uint8Array(size);
      if (!this.#mapping.writes) gpu.download(this[HANDLE].id, offset, bytes);
      else if (this.#written) bytes.set(this.#written.subarray(offset, offset + size));
      this.#ranges.push([offset, bytes.buffer]);
      return bytes.buffer;
    }

    unmap() {
      for (const [offset, range] of this.#ranges.splice(0)) {
        if (this.#mapping.writes) {
          gpu.upload(this[HANDLE].id, offset, new Uint8Array(range), true);
          if (this.usage & GPUBufferUsage.MAP_WRITE) (this.#written ??= new Uint8Array(this.size)).set(new Uint8Array(range), offset);
        }
        gpu.detach(range);
      }
      if (this.mapState === "mapped") this[LINE].send({ Unmap: this });
      this.mapState = "unmapped";
    }

    destroy() {
      this.unmap();
      super.destroy();
    }
  }

  /** Records steps. DEVIATION: they are checked when they are submitted, and not by `finish`. */
  class Recorder {
    #isOpen = true;

    /**
     * @param {Line} line
     * @param {Descriptor} [descriptor]
     */
    constructor(line, { label = "" } = {}) {
      this.label = label;
      this[LINE] = line;
      /** @type {object[]} */
      this[STEPS] = [];
    }

    /** @param {object} [step] without one, it is the last call */
    [RECORD](step) {
      if (!this.#isOpen) this[LINE].refuse("an encoder was used after its `end` or its `finish`");
      else if (step) this[STEPS].push(step);
      else this.#isOpen = false;
    }

    pushDebugGroup() {}
    popDebugGroup() {}
    insertDebugMarker() {}
  }

  class GPUComputePassEncoder extends Recorder {
    /** @param {unknown} pipeline */
    setPipeline(pipeline) { this[RECORD]({ Pipeline: expect(GPUComputePipeline, pipeline) }); }

    /**
     * @param {number} index
     * @param {unknown} group
     * @param {Iterable<number>} offsets
     */
    setBindGroup(index, group, offsets = [], start = 0, length = Infinity) {
      this[RECORD]({ Group: [index, group ? expect(GPUBindGroup, group) : null, [...offsets].slice(start, start + length)] });
    }

    /** @param {number} x */
    dispatchWorkgroups(x, y = 1, z = 1) { this[RECORD]({ Dispatch: [x, y, z].map(Math.trunc) }); }

    /**
     * @param {unknown} buffer
     * @param {number} offset
     */
    dispatchWorkgroupsIndirect(buffer, offset) { this[RECORD]({ DispatchIndirect: [expect(GPUBuffer, buffer), offset] }); }

    end() { this[RECORD](); }
  }

  class GPUCommandBuffer {
    label = "";
    /** @param {object[] | null} steps null once they have been submitted */
    constructor(steps) { this[STEPS] = steps; }
  }

  /** @param {Descriptor} rows */
  const rowsOf = ({ buffer, offset = 0, bytesPerRow = null }) => [expect(GPUBuffer, buffer), offset, bytesPerRow];

  class GPUCommandEncoder extends Recorder {
    /** @param {Descriptor} [descriptor] */
    beginComputePass(descriptor) {
      const pass = new GPUComputePassEncoder(this[LINE], descriptor);
      this[RECORD]({ Pass: pass[STEPS] });
      return pass;
    }

    /**
     * @param {unknown} source
     * @param {any[]} rest
     */
    copyBufferToBuffer(source, ...rest) {
      const [from, [start, to, place, size]] = [expect(GPUBuffer, source), rest[0] instanceof GPUBuffer ? [0, rest[0], 0, rest[1]] : rest];
      this[RECORD]({ CopyBuffer: [from, start, expect(GPUBuffer, to), place, size ?? from.size - start] });
    }

    /** @param {unknown} buffer */
    clearBuffer(buffer, offset = 0, size = null) { this[RECORD]({ ClearBuffer: [expect(GPUBuffer, buffer), offset, size] }); }

    /** @param {[from: Descriptor, to: Descriptor, size: unknown]} copy */
    copyTextureToBuffer(...[from, to, size]) {
      this[RECORD]({ TextureToBuffer: [expect(GPUTexture, from.texture), pair(from.origin, 0), rowsOf(to), pair(size, 1)] });
    }

    /** @param {[from: Descriptor, to: Descriptor, size: unknown]} copy */
    copyBufferToTexture(...[from, to, size]) {
      this[RECORD]({ BufferToTexture: [rowsOf(from), expect(GPUTexture, to.texture), pair(to.origin, 0), pair(size, 1)] });
    }

    finish() {
      this[RECORD]();
      return new GPUCommandBuffer(this[STEPS]);
    }
  }

  const BEING_MAPPED = "a buffer is used while its mapAsync is pending";

  class GPUQueue {
    label = "";
    #line;

    /** @param {Line} line */
    constructor(line) { this.#line = line; }

    /** @param {Iterable<unknown>} list */
    submit(list) {
      const buffers = Array.from(list, (buffer) => expect(GPUCommandBuffer, buffer));
      if (buffers.some((buffer) => !buffer[STEPS])) return this.#line.refuse("a command buffer can be submitted only once");
      const steps = buffers.flatMap((buffer) => buffer[STEPS] ?? []);
      // The GPU process hears of a mapping only in a later task.
      if (steps.flatMap(Object.values).flat(2).some((part) => part?.mapState === "pending")) return this.#line.refuse(BEING_MAPPED);
      this.#line.send({ Submit: steps });
      for (const buffer of buffers) buffer[STEPS] = null;
    }

    /**
     * @param {unknown} buffer
     * @param {number} offset
     * @param {any} data
     * @param {number} [start] in elements, as is `length`
     * @param {number} [length]
     */
    writeBuffer(buffer, offset, data, start = 0, length) {
      const [to, unit] = [expect(GPUBuffer, buffer), data.BYTES_PER_ELEMENT ?? 1];
      const all = ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(expect(ArrayBuffer, data));
      const end = length === undefined ? all.length : (start + length) * unit;
      if (start * unit > end || end > all.length || (end - start * unit) % 4) throw refusal("the range is not all in the data, or no multiple of 4 bytes");
      if (to.mapState === "pending") return this.#line.refuse(BEING_MAPPED);
      if (offset + end - start * unit > to.size) return this.#line.refuse("writeBuffer: the data reaches beyond the buffer");
      this.#line.use();
      gpu.upload(to[HANDLE].id, offset, all.subarray(start * unit, end), false);
    }

    /** @param {[from: Descriptor, to: Descriptor, size: unknown]} copy */
    copyExternalImageToTexture(...[{ source, origin, flipY = false }, to, size]) {
      const [{ id }, needed] = [expect(GPUTexture, to.texture)[HANDLE], GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT];
      if ((to.texture.usage & needed) !== needed) return this.#line.refuse("the texture's usage needs COPY_DST and RENDER_ATTACHMENT");
      this.#line.use();
      const fits = gpu.copyImage(source, ...pair(origin, 0), ...pair(size, 1), id, ...pair(to.origin, 0), flipY, Boolean(to.premultipliedAlpha));
      if (!fits) throw refusal("the rectangle is not all in the image, or too large for a texture");
    }

    onSubmittedWorkDone() { return gpuDone(); }
  }

  /** @param {Descriptor} entry of a bind group layout */
  function slotOf({ buffer, texture, storageTexture }) {
    if (buffer) return { Buffer: [buffer.type ?? "uniform", Boolean(buffer.hasDynamicOffset), buffer.minBindingSize ?? 0] };
    if (storageTexture) return { StorageTexture: [storageTexture.format, ["read", "write"].map((verb) => (storageTexture.access ?? "write-only").includes(verb))] };
    return texture ? { Texture: texture.sampleType ?? "float" } : lack("GPUSampler");
  }

  /** @param {any} resource of a bind group */
  function boundOf(resource) {
    if (resource instanceof GPUTexture) return { Texture: resource };
    if (resource instanceof GPUTextureView) return { Texture: resource[KEPT] };
    const { buffer, offset = 0, size = null } = resource instanceof GPUBuffer ? { buffer: resource } : resource;
    return { Buffer: [expect(GPUBuffer, buffer), offset, size] };
  }

  class GPUDevice extends EventTarget {
    label = "";
    features = new Set();
    /** @type {((event: Event) => void) | null} */
    onuncapturederror = null;
    #line = new Line(this);
    queue = new GPUQueue(this.#line);
    /** @type {(why: object) => void} */
    #lose = () => {};
    lost = new Promise((resolve) => { this.#lose = resolve; });

    /** @param {GPUAdapter} adapter */
    constructor({ limits, info }) {
      super();
      Object.assign(this, { limits, adapterInfo: info });
      this.addEventListener("uncapturederror", (event) => this.onuncapturederror?.(event));
    }

    /** @param {Descriptor} descriptor */
    createBuffer(descriptor) { return new GPUBuffer(this.#line, descriptor); }
    /** @param {Descriptor} descriptor */
    createTexture(descriptor) { return new GPUTexture(this.#line, descriptor); }
    /** @param {Descriptor} descriptor */
    createShaderModule(descriptor) { return new GPUShaderModule(this.#line, descriptor, "CreateShader", [descriptor.code]); }
    /** @param {Descriptor} [descriptor] */
    createCommandEncoder(descriptor) { return new GPUCommandEncoder(this.#line, descriptor); }

    /** @param {Descriptor} descriptor */
    createBindGroupLayout(descriptor) {
      const slots = Array.from(descriptor.entries, (entry) => [entry.binding, entry.visibility, slotOf(entry)]);
      return new GPUBindGroupLayout(this.#line, descriptor, "CreateGroupLayout", [slots]);
    }

    /** @param {Descriptor} descriptor */
    createPipelineLayout(descriptor) {
      const groups = Array.from(descriptor.bindGroupLayouts, (group) => (group ? expect(GPUBindGroupLayout, group) : null));
      return new GPUPipelineLayout(this.#line, descriptor, "CreatePipelineLayout", [groups]);
    }

    /** @param {Descriptor} descriptor */
    createBindGroup(descriptor) {
      const entries = Array.from(descriptor.entries, ({ binding, resource }) => [binding, boundOf(resource)]);
      return new GPUBindGroup(this.#line, descriptor, "CreateGroup", [expect(GPUBindGroupLayout, descriptor.layout), entries]);
    }

    /** @param {Descriptor} descriptor */
    createComputePipeline(descriptor) {
      const { layout, compute: { module, entryPoint = null, constants = {} } } = descriptor;
      const values = Object.entries(constants).map(([name, value]) => [name, Number(value)]);
      const details = [layout === "auto" ? null : expect(GPUPipelineLayout, layout), expect(GPUShaderModule, module), entryPoint, values];
      return new GPUComputePipeline(this.#line, descriptor, "CreatePipeline", details);
    }

    /** @param {Descriptor} descriptor */
    async createComputePipelineAsync(descriptor) {
      this.pushErrorScope("validation");
      let pipeline, popped;
      try {
        pipeline = this.createComputePipeline(descriptor);
      } finally {
        popped = this.popErrorScope();
      }
      const error = await popped;
      if (error) throw new GPUPipelineError(error.message);
      return pipeline;
    }

    /** @param {string} filter */
    pushErrorScope(filter) {
      if (!Object.hasOwn(ERRORS, filter)) throw new TypeError(`${filter} is no kind of error`);
      Line.check();
      this.#line.scopes.push({ filter, error: null });
    }

    async popErrorScope() {
      Line.check();
      const scope = this.#line.scopes.pop();
      if (!scope) throw refusal("no error scope is open");
      return scope.error;
    }

    /** DEVIATION: its objects go on working, and are freed when they are collected. */
    destroy() { this.#lose({ reason: "destroyed", message: "the device was destroyed" }); }
  }

  for (const [Kind, names] of /** @type {[Function, string][]} */ ([
    [GPUDevice, "createRenderPipeline createRenderPipelineAsync createRenderBundleEncoder createSampler createQuerySet importExternalTexture"],
    [GPUCommandEncoder, "beginRenderPass copyTextureToTexture resolveQuerySet"],
    [GPUQueue, "writeTexture"],
  ])) {
    for (const name of names.split(" ")) Kind.prototype[name] = () => lack(`${Kind.name}.${name}`);
  }

  class GPUAdapter {
    features = new Set();
    /** @type {Record<string, number>} */
    limits = Object.fromEntries(ask("Limits"));
    info = { vendor: "", architecture: "", device: "", description: gpu.name, isFallbackAdapter: gpu.isSoftware };

    /**
     * DEVIATION: the device has all of the adapter's limits, whichever it asks for.
     * @param {Descriptor} [descriptor]
     */
    async requestDevice({ requiredFeatures = [], requiredLimits = {} } = {}) {
      for (const feature of requiredFeatures) throw new TypeError(`the adapter lacks the feature ${feature}`);
      for (const [name, wanted] of Object.entries(requiredLimits)) {
        if (name.startsWith("max") ? wanted > this.limits[name] : wanted < this.limits[name]) throw refusal(`the adapter's ${name} is ${this.limits[name]}`);
      }
      return new GPUDevice(this);
    }
  }

  class GPU {
    wgslLanguageFeatures = new Set();

    getPreferredCanvasFormat() {
      return "rgba8unorm";
    }

    async requestAdapter({ forceFallbackAdapter = false } = {}) {
      await nextTask();
      gpu ??= /** @type {GpuHost} */ (host.openGpu());
      return gpu && (gpu.isSoftware || !forceFallbackAdapter) ? new GPUAdapter() : null;
    }
  }

  return {
    gpu: new GPU(), GPU, GPUAdapter, GPUBindGroup, GPUBindGroupLayout, GPUBuffer, GPUBufferUsage, GPUCommandBuffer,
    GPUCommandEncoder, GPUComputePassEncoder, GPUComputePipeline, GPUDevice, GPUError, GPUInternalError, GPUMapMode,
    GPUOutOfMemoryError, GPUPipelineError, GPUPipelineLayout, GPUQueue, GPUShaderModule, GPUShaderStage, GPUTexture,
    GPUTextureUsage, GPUTextureView, GPUValidationError,
  };
});
