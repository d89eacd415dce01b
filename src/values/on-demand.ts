import { createRequire } from 'node:module';

/** A library that is loaded, synchronously, the first time that it is asked for. */
export function onDemand<Library>(name: string): () => Library {
  let library: Library | undefined;
  return () => {
    library ??= createRequire(import.meta.url)(name) as Library;
    return library;
  };
}
