// Parsers for the values of flags. Commander adds the flag's name to what they throw.

import { InvalidArgumentError } from 'commander';
import { keyProblem } from '../api/keys.ts';
import type { Address } from '../cluster/endpoints.ts';

/** `HOST:PORT`, or `0` for none. */
export function address(text: string): Address | false {
  if (text === '0') return false;
  const [, host, port] = /^\[?([^\s[\]]*?)\]?:(\d{1,5})$/.exec(text) ?? [];
  if (host === undefined || Number(port) > 65535)
    throw new InvalidArgumentError('Give HOST:PORT, such as 127.0.0.1:8081, or 0 for none.');
  return { host, port: Number(port) };
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most) {
      throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
    }
    return Number(text);
  };
}

export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

export function namespaceName(name: string): string {
  if (!/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(name))
    throw new InvalidArgumentError('A namespace is up to 63 lower-case letters, digits or "-".');
  return name;
}

/** Gathers words, given one by one or with commas. */
export function commaList(text: string, earlier: readonly string[] = []): string[] {
  return [...new Set([...earlier, ...text.split(',').map((word) => word.trim())])];
}

export function keyName(key: string): string {
  const problem = keyProblem(key);
  if (problem) throw new InvalidArgumentError(`Expected a key: ${problem}.`);
  return key;
}

/** A `commaList` of label or annotation keys. */
export function keyList(text: string, earlier: readonly string[] = []): string[] {
  return commaList(text, earlier).map(keyName);
}

/**
 * Parses a policy's ID: its name, or NAMESPACE/NAME for a MetadataPolicy. Any text is accepted as a name, because no
 * API server has checked the name of a policy that was synced from a file.
 */
export function policyName(text: string): string {
  const id = text.replace(/^clustermetadatapolic(?:y|ies)(?:\.heirloom\.dev)?\//i, '');
  if (id === '' || /^metadatapolic(?:y|ies)\.heirloom\.dev\//i.test(id))
    throw new InvalidArgumentError('Expected NAME, or NAMESPACE/NAME for a MetadataPolicy.');
  return id;
}
