/** Whether the whole text fits a pattern in which `*` stands for any characters and `?` for one. */
export function wildcardMatches(pattern: string, text: string, caseSensitive: boolean): boolean {
  if (!caseSensitive) return wildcardMatches(pattern.toLowerCase(), text.toLowerCase(), true);
  let inPattern = 0;
  let inText = 0;
  let afterStar = -1;
  let starEnd = 0;
  while (inText < text.length) {
    const wanted = pattern[inPattern];
    if (wanted === '*') {
      afterStar = ++inPattern;
      starEnd = inText;
    } else if (wanted === '?' || wanted === text[inText]) {
      inPattern++;
      inText++;
    } else if (afterStar >= 0) {
      inPattern = afterStar;
      inText = ++starEnd;
    } else return false;
  }
  return /^\**$/.test(pattern.slice(inPattern));
}
