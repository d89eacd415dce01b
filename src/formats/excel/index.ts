import { MediaType } from '../../values/media-type.ts';
import type { Format } from '../format.ts';
import { tableOffset } from './cells.ts';
import { readExcel } from './reader.ts';
import { writeExcel } from './writer.ts';

const SHARED_OPTIONS = ['header', 'ignoreEmptyLine', 'tableOffset', 'zipBombCheck'];

export const excel: Format = {
  id: 'excel',
  mediaType: new MediaType('application/xlsx'),
  accepts: /^application\/(xlsx|vnd\.openxmlformats-officedocument\.spreadsheetml\.sheet)$/,
  extensions: ['xlsx'],
  readerOptions: [...SHARED_OPTIONS, 'tableLimit'],
  writerOptions: SHARED_OPTIONS,
  read: readExcel,
  writer(_, options) {
    const style = {
      hasHeader: options.flag('header', true),
      skipsEmpty: options.flag('ignoreEmptyLine', true),
      offset: tableOffset(options) ?? { row: 0, column: 0 },
    };
    return {
      mediaType: options.label(['header', 'tableOffset']),
      write: (value, sink) => writeExcel(value, sink, style),
    };
  },
};
