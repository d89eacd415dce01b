/** The command line is wrong. The exit status is 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}
