import { MediaType } from '../../values/media-type.ts';
import type { Format } from '../format.ts';
import { Input } from '../io/input.ts';
import { textWriter } from '../text-writer.ts';
import { readCsv } from './reader.ts';
import { CsvStyle, CsvWriter } from './writer.ts';

/** Written output is labelled with these, so that it reads back as it was written. */
const LAYOUT_OPTIONS = ['separator', 'quote', 'escape', 'header', 'headerLineNumber', 'bodyStartLineNumber'];

function separatorOf({ essence }: MediaType): string | undefined {
  return essence.endsWith('/tab-separated-values') ? '\t' : undefined;
}

export const csv: Format = {
  id: 'csv',
  mediaType: new MediaType('application/csv'),
  accepts: /\/(csv|tab-separated-values)$/,
  extensions: ['csv'],
  readerOptions: [...LAYOUT_OPTIONS, 'ignoreEmptyLine'],
  writerOptions: [...LAYOUT_OPTIONS, 'ignoreEmptyLine', 'lineSeparator', 'quoteHeader', 'quoteValues'],
  read: (content, options) => readCsv(new Input(content, 'CSV'), options, separatorOf(content.mediaType)),
  writer(mediaType, options) {
    const style = new CsvStyle(options, separatorOf(mediaType));
    return textWriter(options.label(LAYOUT_OPTIONS), options, (value, output) =>
      new CsvWriter(output, style).steps(value),
    );
  },
};
