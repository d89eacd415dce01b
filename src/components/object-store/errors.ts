import { CoreErrors, defineErrors } from '../../engine/error-type.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { ObjectStore } from '../../engine/stores/object-store.ts';
import { StateUnavailable } from '../../state/store.ts';

export const StoreErrors = defineErrors('OS', {
  INVALID_KEY: CoreErrors.ANY,
  KEY_ALREADY_EXISTS: CoreErrors.ANY,
  KEY_NOT_FOUND: CoreErrors.ANY,
  NULL_VALUE: CoreErrors.ANY,
  STORE_NOT_FOUND: CoreErrors.ANY,
  STORE_NOT_AVAILABLE: CoreErrors.ANY,
  SECURITY: CoreErrors.SECURITY,
});

export function keyNotFound(store: ObjectStore, key: string): MuleError {
  return new MuleError(StoreErrors.KEY_NOT_FOUND, `The object store "${store.name}" has no key "${key}"`, {
    javaClass: 'org.mule.api.store.ObjectDoesNotExistException',
  });
}

export function keyTaken(store: ObjectStore, key: string): MuleError {
  const message = `The object store "${store.name}" already has the key "${key}"`;
  return new MuleError(StoreErrors.KEY_ALREADY_EXISTS, message, {
    javaClass: 'org.mule.api.store.ObjectAlreadyExistsException',
  });
}

/** The outage stays a connectivity error underneath, so that a polling source pauses for it. */
export function rethrowAsStoreError(error: unknown): never {
  if (!(error instanceof StateUnavailable)) throw error;
  const suppressed = new MuleError(StoreErrors.CONNECTIVITY, error.message);
  throw new MuleError(StoreErrors.STORE_NOT_AVAILABLE, error.message, { cause: error, suppressed });
}
