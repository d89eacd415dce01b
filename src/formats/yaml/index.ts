import { MediaType } from '../../values/media-type.ts';
import type { Format } from '../format.ts';
import { Input } from '../io/input.ts';
import { nullSkipping } from '../reshape.ts';
import { textWriter } from '../text-writer.ts';
import { readYaml } from './reader.ts';
import { YamlWriter } from './writer.ts';

export const yaml: Format = {
  id: 'yaml',
  mediaType: new MediaType('application/yaml'),
  accepts: /[/+](x-)?yaml$/,
  extensions: ['yaml', 'yml'],
  readerOptions: ['maxEntityCount'],
  writerOptions: ['skipNullOn', 'writeDeclaration'],
  read: (content, options) => readYaml(new Input(content, 'YAML'), options.count('maxEntityCount', -1)),
  writer(mediaType, options) {
    const skipNull = nullSkipping(options);
    const declaration = options.flag('writeDeclaration', true) ? '%YAML 1.2\n---\n' : '';
    return textWriter(mediaType, options, (value, output) => {
      output.text(declaration);
      return new YamlWriter(output, skipNull).value('', value, 0);
    });
  },
};
