export type Test = (text: string) => boolean;

export function isExact(glob: string): boolean {
  return !glob.includes('*');
}

/** `*` matches any run of characters. There is no backtracking, so no glob is slow. */
export function compileGlob(glob: string): Test {
  if (isExact(glob)) return (text) => text === glob;
  const middle = glob.split('*');
  const start = middle.shift() ?? '';
  const end = middle.pop() ?? '';
  return (text) => {
    if (!text.startsWith(start) || !text.endsWith(end)) return false;
    let position = start.length;
    for (const part of middle) {
      position = text.indexOf(part, position);
      if (position < 0) return false;
      position += part.length;
    }
    return position <= text.length - end.length;
  };
}

export function anyGlob(globs: readonly string[]): Test {
  const tests = globs.map(compileGlob);
  return (text) => tests.some((test) => test(text));
}
