/** As much of a policy's name as leaves room for a prefix and a suffix in the name of another object. */
export function nameStem(name: string): string {
  return name.slice(0, 200).replace(/[.-]+$/, '');
}
