import { MediaType } from '../../values/media-type.ts';
import type { Format } from '../format.ts';
import { Input } from '../io/input.ts';
import { textWriter } from '../text-writer.ts';
import { LiteralReader } from './reader.ts';
import { dwText } from './writer.ts';

export const dw: Format = {
  id: 'dw',
  mediaType: new MediaType('application/dw'),
  accepts: /\/dw$/,
  extensions: ['dwl', 'dw'],
  readerOptions: ['onlyData'],
  writerOptions: ['indent', 'ignoreSchema', 'maxCollectionSize', 'onlyData'],
  read: (content) => new LiteralReader(new Input(content, 'DataWeave data')).read(),
  writer(mediaType, options) {
    const indent = options.text('indent') ?? 'true';
    const style = {
      indent: indent === 'true' ? '  ' : indent.replace(/^false$/, ''),
      namespaces: options.declaredNamespaces(),
      ignoreSchema: options.flag('ignoreSchema', false),
      maxCollectionSize: options.count('maxCollectionSize', -1),
    };
    return textWriter(mediaType, options, (value, output) => {
      output.text(dwText(value, style));
    });
  },
};
