interface Members {
  constants: Record<string, number>;
  methods: string[];
}

/** The server's WebGL, as `describe.html` found it. The server puts it in front of the client. */
export const WEBGL: Members & {
  extensions: Record<string, Members>;
  /** What `getParameter` says of a new context. A typed array stands under the name of its class. */
  parameters: Record<number, unknown>;
  precisions: Record<"float" | "int", { rangeMin: number, rangeMax: number, precision: number }>;
};
