const specimens: object[] = [];

/**
 * Keeps an idle instance of a class whose instances last for one document. When a full collection finds none,
 * V8 throws away all code that it has optimised for the class, and the next document is read or written cold.
 */
export function keepSpecimen<T extends object>(instance: T): T {
  specimens.push(instance);
  return instance;
}
