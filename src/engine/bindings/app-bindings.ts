import { hostname, tmpdir, userInfo } from 'node:os';
import { sep } from 'node:path';
import type { Bindings } from '../../dataweave/script.ts';
import { mediaTypeOf } from '../../formats/index.ts';
import { objectOf } from '../../values/object.ts';
import type { Data, Value } from '../../values/value.ts';
import type { MuleEvent } from '../event.ts';
import type { ProjectFiles } from '../spec/context.ts';

/** The version that scripts are told of. */
export const MULE_4_VERSION = '4.6.0';

/** The rarely used top-level names of a Mule 4 script. */
export const APP_NAMES = ['app', 'mule', 'server', 'dataType', 'authentication', 'itemSequenceInfo'] as const;

/** An event's names, and those that describe the app around it. */
export class AppBindings implements Bindings {
  readonly event: MuleEvent;
  private readonly project: ProjectFiles;

  constructor(event: MuleEvent, project: ProjectFiles) {
    this.event = event;
    this.project = project;
  }

  variable(name: string): Data | undefined {
    return this.event.variable(name);
  }

  binding(name: string): Data {
    const { project, event } = this;
    switch (name) {
      case 'app':
        return objectOf({
          name: project.name,
          encoding: 'UTF-8',
          standalone: true,
          workDir: project.localPath('.'),
        });
      case 'mule':
        return muleValue(project, MULE_4_VERSION);
      case 'server':
        return serverValue();
      case 'dataType': {
        const { essence, charset = null } = mediaTypeOf(event.payload);
        return objectOf({ mimeType: essence, encoding: charset });
      }
      case 'itemSequenceInfo': {
        const counter = event.variable('counter');
        return typeof counter === 'number' ? objectOf({ position: counter - 1 }) : null;
      }
      default:
        return event.binding(name);
    }
  }
}

/** The event behind the bindings that a flow gave to a script. */
export function eventOf(bindings: Bindings): MuleEvent {
  return bindings instanceof AppBindings ? bindings.event : (bindings as MuleEvent);
}

export function muleValue(project: ProjectFiles, version: string): Value {
  return objectOf({ home: project.property('mule.home') ?? null, version, clusterId: '', nodeId: 0 });
}

function serverValue(): Value {
  const { username, homedir } = userInfo();
  const { locale, timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return objectOf({
    host: hostname(),
    osName: process.platform,
    osArch: process.arch,
    fileSeparator: sep,
    locale: locale.replace('-', '_'),
    timeZone,
    tmpDir: tmpdir(),
    userName: username,
    userHome: homedir,
    userDir: process.cwd(),
    env: objectOf(process.env as Record<string, string>),
  });
}
