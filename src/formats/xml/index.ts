import { MediaType } from '../../values/media-type.ts';
import type { Format } from '../format.ts';
import { textWriter } from '../text-writer.ts';
import { characterReference } from './escape.ts';
import { readXml } from './reader.ts';
import { xmlStyle } from './style.ts';
import { XmlWriter } from './writer.ts';

/** These choose among Mule's parsers. Here large documents are paged whatever they say. */
const STRATEGY_OPTIONS = ['collectionPath', 'indexedReader', 'optimizeFor'];

export const xml: Format = {
  id: 'xml',
  mediaType: new MediaType('application/xml'),
  accepts: /[/+]xml$/,
  extensions: ['xml', 'xsd', 'wsdl', 'xsl', 'xslt'],
  readerOptions: [
    'nullValueOn',
    'supportDtd',
    'externalEntities',
    'maxEntityCount',
    'maxAttributeSize',
    ...STRATEGY_OPTIONS,
  ],
  writerOptions: [
    'indent',
    'inlineCloseOn',
    'skipNullOn',
    'writeNilOnNull',
    'writeDeclaration',
    'doubleQuoteInDeclaration',
    'escapeCR',
    'escapeGT',
    'onInvalidChar',
    'defaultNamespace',
    'writeDeclaredNamespaces',
  ],
  read: readXml,
  writer(mediaType, options) {
    const style = xmlStyle(options);
    return textWriter(
      mediaType,
      options,
      (value, output) => new XmlWriter(output, style).document(value),
      characterReference,
    );
  },
};
