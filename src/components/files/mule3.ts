import type { ElementSpec } from '../../engine/spec/element.ts';
import { FILE_TRANSPORT } from './mule3/file.ts';
import { NAME_FILTERS } from './mule3/filters.ts';
import { FTP_TRANSPORT } from './mule3/ftp.ts';
import { SFTP_TRANSPORT } from './mule3/sftp.ts';
import { TRANSFORMERS } from './mule3/transformers.ts';

export const elements: readonly ElementSpec<unknown>[] = [
  ...FILE_TRANSPORT,
  ...FTP_TRANSPORT,
  ...SFTP_TRANSPORT,
  ...NAME_FILTERS,
  ...TRANSFORMERS,
];
