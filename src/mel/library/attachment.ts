import { toBinary, toText } from '../../formats/index.ts';
import type { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import type { MediaType } from '../../values/media-type.ts';
import type { DwObject } from '../../values/object.ts';
import { text } from '../runtime/convert.ts';
import { type Methods, methods } from '../runtime/java-object.ts';

/** A part of a multipart message. It stands for Java's `DataHandler`, and for the data source and part behind it. */
export class Attachment extends Content {
  readonly name: string;
  readonly fileName: string | null;
  /** As text, by name in any letter case. */
  readonly headers: DwObject;

  constructor(body: Binary, mediaType: MediaType, part: Pick<Attachment, 'name' | 'fileName' | 'headers'>) {
    super(body, mediaType, `attachment ${part.name}`);
    this.name = part.name;
    this.fileName = part.fileName;
    this.headers = part.headers;
  }
}

export const ATTACHMENT_METHODS: Methods<Attachment> = methods<Attachment>({
  getContent: (self) =>
    self.mediaType.essence.startsWith('text/') ? toText(self) : new Content(self.body, self.mediaType),
  getInputStream: (self) => new Content(self.body, self.mediaType),
  getContentType: (self) => self.mediaType.toString(),
  getName: (self) => self.name,
  getFileName: (self) => self.fileName,
  getSize: (self) => toBinary(self).length,
  getHeader: (self, name) => self.headers.get(text(name)) ?? null,
  getDataSource: (self) => self,
  getPart: (self) => self,
});
