// Vite's dev server moves the entry into its cache, and leaves the other files in the package.

/** The folder of those files, if this module has been moved. */
export async function viteAssets(moduleUrl: string): Promise<string | undefined> {
  const modules = /^(.*\/node_modules\/)\.vite\/deps\//.exec(moduleUrl)?.[1];
  if (modules) return `${modules}headrace/pkg/`;
  const client = globalThis.document?.querySelector<HTMLScriptElement>('script[src$="/@vite/client"]');
  if (!client || !/\/deps\/[^/]+$/.test(moduleUrl)) return undefined;
  // With a `cacheDir` of its own, only the server knows where the package is. It answers `export default "…"`.
  const answer = await fetch(new URL('../@id/headrace/package.json?import&url', client.src));
  const path = /"(.*)package\.json/.exec(await answer.text())?.[1];
  return path && new URL(`${path}pkg/`, client.src).href;
}
