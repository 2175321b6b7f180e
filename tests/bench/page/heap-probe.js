// Runs in a worker before the engine's own script, and notes the wasm memory, which the engine does not expose.

for (const method of ['instantiate', 'instantiateStreaming']) {
  const original = WebAssembly[method];
  WebAssembly[method] = async (source, imports) => {
    const made = await original(source, imports);
    const candidates = [(made.instance ?? made).exports, ...Object.values(imports ?? {})].flatMap(Object.values);
    globalThis.wasmMemory ??= candidates.find((value) => value instanceof WebAssembly.Memory);
    return made;
  };
}
