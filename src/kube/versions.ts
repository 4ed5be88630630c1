/** Orders two resourceVersions of one object. Those that are missing or not numbers are in no order. */
export function isOlder(a: string | undefined, b: string | undefined): boolean {
  if (!a || !b || !/^\d+$/.test(a + b)) return false;
  return a.length === b.length ? a < b : a.length < b.length;
}
