/** A fault in the user's data. The message is written for the user, and is shown without a stack. */
export class DataError extends Error {
  override name = 'DataError';
}
