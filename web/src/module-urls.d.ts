// The build writes this module.

declare module 'headrace-module-urls' {
  /** For each build, the files of the engine's modules, in the order of the worker's `MODULE_FILES`. */
  export default function moduleUrls(): Record<'st' | 'mt', URL[]>;
}
