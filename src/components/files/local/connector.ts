import type { BuildContext } from '../../../engine/spec/context.ts';
import { defineElement } from '../../../engine/spec/element.ts';
import { child, optional } from '../../../engine/spec/fields.ts';
import { RECONNECTION } from '../../../engine/spec/reconnection.ts';
import { andThen } from '../../../values/maybe-promise.ts';
import type { Connection, Connector } from '../specs/connector.ts';
import { optionalText } from '../specs/settings.ts';
import { FILE_ERRORS } from './faults.ts';
import { localVolume } from './local-volume.ts';

const connection = defineElement({
  name: 'file:connection',
  summary: "Where relative paths start: by default, at the project's folder.",
  fields: { workingDir: optional(optionalText), reconnection: child(RECONNECTION) },
  create({ workingDir, reconnection }, context): Connection {
    const fixed = { ...fixedConnection(context, workingDir?.constant), reconnection };
    if (!workingDir || 'constant' in workingDir) return fixed;
    const volume: Connection['volume'] = (event) =>
      andThen(workingDir(event), (folder) => localVolume(context, folder));
    return { volume, isFixed: false, reconnection };
  },
});

function fixedConnection(context: BuildContext, workingDir?: string): Connection {
  const volume = localVolume(context, workingDir);
  return { volume: () => volume, isFixed: true, reconnection: undefined };
}

export const FILE: Connector = {
  prefix: 'file',
  errors: FILE_ERRORS,
  connection,
  defaultConnection: fixedConnection,
};
