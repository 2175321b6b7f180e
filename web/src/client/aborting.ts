// One listener for each AbortSignal, however many calls share it. Node warns of a leak from the eleventh on.

const reactions = new WeakMap<AbortSignal, Set<() => void>>();

function reactToAbort(this: AbortSignal): void {
  for (const react of reactions.get(this) ?? []) react();
}

/** Gives the function that stops listening. */
export function onAbort(signal: AbortSignal | undefined, react: () => void): () => void {
  if (!signal) return () => {};
  const all = reactions.get(signal) ?? new Set();
  reactions.set(signal, all.add(react));
  signal.addEventListener('abort', reactToAbort);
  return () => {
    if (all.delete(react) && all.size === 0) signal.removeEventListener('abort', reactToAbort);
  };
}
