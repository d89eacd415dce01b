import { FTPError } from 'basic-ftp';
import { messageOf } from '../../../engine/mule-error.ts';
import { type Fault, FileError, type FileErrors } from '../engine/errors.ts';

export interface Peer {
  readonly address: string;
  readonly errors: FileErrors;
}

/** One code, 550, serves for nearly every refusal. Only the text tells them apart. */
const REASONS: readonly (readonly [RegExp, Fault])[] = [
  [/no space|disk (is )?full|quota|insufficient storage/i, 'full'],
  [/no such|not found|not exist|n't exist|cannot find/i, 'missing'],
  [/denied|not permitted|not allowed|forbidden|not authori[sz]ed|read-only/i, 'denied'],
  [/(already|file) exists/i, 'exists'],
  [/cross-device/i, 'other-device'],
  [/(is|not) a directory|name too long/i, 'bad-path'],
];

const OUT_OF_SPACE = [452, 552];
/** The service is closing, the data connection failed, or the login has lapsed. */
const LINK_FAILED = [421, 425, 426, 522, 530];

/** `action` and `path` complete "Cannot …". */
export function ftpError(error: unknown, { address, errors }: Peer, action: string, path: string): FileError {
  if (error instanceof FileError) return error;
  return errors.of(faultOf(error, path), `Cannot ${action} ${address}${path}: ${messageOf(error)}`, error);
}

function faultOf(error: unknown, path: string): Fault {
  if (!(error instanceof FTPError) || LINK_FAILED.includes(error.code)) return 'connection';
  if (OUT_OF_SPACE.includes(error.code)) return 'full';
  const reason = error.message.replace(path, '');
  return REASONS.find(([pattern]) => pattern.test(reason))?.[1] ?? 'refused';
}
