import { posix } from 'node:path';
import { getProperty, setProperty } from '../../engine/message-properties.ts';
import { MuleError } from '../../engine/mule-error.ts';
import type { Processor } from '../../engine/processor.ts';
import { percentDecoded } from '../../engine/settings/percent-decoding.ts';
import type { ProjectFiles } from '../../engine/spec/context.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { required, withDefault } from '../../engine/spec/fields.ts';
import { defineOperation } from '../../engine/spec/operation.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { dynamic, expression, text } from '../../engine/spec/types.ts';
import { mediaTypeForFile, toText } from '../../formats/index.ts';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { MediaType } from '../../values/media-type.ts';
import { DwObject } from '../../values/object.ts';
import { HttpErrors } from './errors.ts';

const WEB_TYPES: ReadonlyMap<string, string> = new Map([
  ['.html', 'text/html'],
  ['.htm', 'text/html'],
  ['.css', 'text/css'],
  ['.js', 'text/javascript'],
  ['.mjs', 'text/javascript'],
  ['.ico', 'image/x-icon'],
]);

/** A deployed app's folder holds its resources, at the top or under `classes`. */
function withinApp(folder: string, project: ProjectFiles): string {
  const homes = [project.property('app.home'), `${project.property('mule.home')}/apps/${project.name}`];
  const home = homes.find((path) => `${folder}/`.startsWith(`${path}/`));
  return home ? folder.slice(home.length).replace(/^(\/classes)?(\/|$)/, '') : folder;
}

/** The file for the part of the request's decoded path that the listener's `*` stands for. It never lies outside `folder`. */
function resourceFor(
  project: ProjectFiles,
  folder: string,
  defaultFile: string,
  listenerPath: string,
  requestPath: string,
): Content {
  const fixedSteps = listenerPath.split('/').filter((step) => step !== '' && step !== '*').length;
  const steps = requestPath.split(/[\\/]/).filter(Boolean).slice(fixedSteps);
  const isPlain = steps.every((step) => step !== '..' && !/[:\0]/.test(step) && step === step.trim());
  const path = posix.join(withinApp(folder, project), ...steps);
  for (const file of isPlain ? [path, posix.join(path, defaultFile)] : []) {
    const bytes = project.resource(file);
    const type = WEB_TYPES.get(posix.extname(file).toLowerCase());
    if (bytes) return new Content(Binary.of(bytes), type ? new MediaType(type) : mediaTypeForFile(file));
  }
  throw new MuleError(HttpErrors.NOT_FOUND, `Resource '${requestPath}' was not found`, {
    javaClass: 'org.mule.transport.http.components.ResourceNotFoundException',
  });
}

export const loadStaticResource: ElementSpec<Processor> = defineOperation({
  name: 'http:load-static-resource',
  summary: 'Gives the file, in a folder, that an HTTP request asks for.',
  errors: [HttpErrors.NOT_FOUND],
  fields: {
    resourceBasePath: required(dynamic(text)),
    defaultFile: withDefault(dynamic(text), 'index.html'),
    attributes: withDefault(expression, '#[attributes]'),
  },
  create:
    ({ resourceBasePath, defaultFile, attributes }, { project }) =>
    async (event) => {
      const request = await attributes.evaluate(event);
      if (!(request instanceof DwObject && request.get('listenerPath'))) {
        throw new DataError('http:load-static-resource needs the attributes of an http:listener');
      }
      const path = (name: string): string => toText(request.get(name) ?? '');
      const folder = await resourceBasePath(event);
      const payload = resourceFor(
        project,
        folder,
        await defaultFile(event),
        path('listenerPath'),
        path('requestPath'),
      );
      return { payload, attributes: null };
    },
});

export const staticResourceHandler: ElementSpec<Processor> = defineElement({
  name: 'http:static-resource-handler',
  summary: 'Answers with the file, in a folder, that an HTTP request asks for.',
  role: PROCESSOR,
  fields: { resourceBase: required(text), defaultFile: withDefault(text, 'index.html') },
  create:
    ({ resourceBase, defaultFile }, { project }) =>
    (event) => {
      const path = (name: string): string => toText(getProperty(event, 'inbound', `http.${name}.path`) ?? '');
      // It stands if the file is missing.
      setProperty(event, 'outbound', 'http.status', 404);
      event.payload = resourceFor(
        project,
        resourceBase,
        defaultFile,
        path('listener'),
        percentDecoded(path('request')),
      );
      setProperty(event, 'outbound', 'http.status', 200);
    },
});
