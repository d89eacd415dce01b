import { getSystemErrorMap } from 'node:util';
import { type Fault, FileErrors } from '../engine/errors.ts';

export const FILE_ERRORS: FileErrors = new FileErrors('FILE');

/** Any other code, such as EIO or ESTALE, says that the disk cannot be used for now. */
const FAULTS: Readonly<Record<string, Fault>> = {
  ENOENT: 'missing',
  ENOTDIR: 'bad-path',
  EISDIR: 'bad-path',
  ELOOP: 'bad-path',
  ENAMETOOLONG: 'bad-path',
  EINVAL: 'bad-path',
  EILSEQ: 'bad-path',
  ENXIO: 'bad-path',
  EXDEV: 'other-device',
  EEXIST: 'exists',
  ENOTEMPTY: 'exists',
  EACCES: 'denied',
  EPERM: 'denied',
  EROFS: 'denied',
  /** Renaming over a file that is mounted by itself, as in a container. */
  EBUSY: 'denied',
  ENOSPC: 'full',
  EDQUOT: 'full',
  EFBIG: 'full',
};

/** `action` completes "Cannot …". An error that does not come from the system is returned as it is. */
export function localError(error: unknown, action: string): unknown {
  const { code, errno } = error as NodeJS.ErrnoException;
  if (code === undefined || errno === undefined) return error;
  const reason = getSystemErrorMap().get(errno)?.[1] ?? code;
  return FILE_ERRORS.of(FAULTS[code] ?? 'connection', `Cannot ${action}: ${reason}`, error);
}
