// Runs in a worker before the engine's own script, and notes the wasm memory, which the engine does not expose.

function note(instance, imports) {
  const candidates = [instance.exports, ...Object.values(imports ?? {})].flatMap(Object.values);
  globalThis.wasmMemory ??= candidates.find((value) => value instanceof WebAssembly.Memory);
  return instance;
}

WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct: (Instance, [module, imports]) => note(new Instance(module, imports), imports),
});

for (const method of ['instantiate', 'instantiateStreaming']) {
  const original = WebAssembly[method];
  WebAssembly[method] = async (source, imports) => {
    const made = await original(source, imports);
    note(made.instance ?? made, imports);
    return made;
  };
}
