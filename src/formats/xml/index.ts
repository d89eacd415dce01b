import { MediaType } from '../../values/media-type.ts';
import type { Format } from '../format.ts';
import { IDLE_OUTPUT } from '../io/output.ts';
import { keepSpecimen } from '../io/specimens.ts';
import { Options } from '../options.ts';
import { textWriter } from '../text-writer.ts';
import { characterReference } from './escape.ts';
import { readXml } from './reader.ts';
import { xmlStyle } from './style.ts';
import { XmlWriter } from './writer.ts';

/** These choose among Mule's parsers. Here large documents are paged whatever they say. */
const STRATEGY_OPTIONS = ['collectionPath', 'indexedReader', 'optimizeFor'];

const XML_TYPE = new MediaType('application/xml');

keepSpecimen(new XmlWriter(IDLE_OUTPUT, xmlStyle(new Options(XML_TYPE))));

export const xml: Format = {
  id: 'xml',
  mediaType: XML_TYPE,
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
