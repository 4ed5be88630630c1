// An engine with no cluster behind it.
import { parseResource } from '../../src/api/parse.ts';
import { Engine } from '../../src/engine/engine.ts';
import { inputsFrom } from '../../src/engine/inputs.ts';
import type { Settings } from '../../src/engine/policies/configuration.ts';

export const through = ['namespace-tree', 'namespace', 'owner'];

export function engineWith(policies: readonly object[], settings: Partial<Settings> = {}): Engine {
  const engine = new Engine(settings);
  const parsed = policies.map(parseResource).map((result) => {
    if (!result.ok) throw new Error(JSON.stringify(result.issues));
    return result.resource;
  });
  engine.configure(inputsFrom(parsed));
  return engine;
}

/** An object as a watch would give it: with a UID, and with no string shared by accident. */
export function stored<T extends { kind: string; metadata: { name: string; namespace?: string } }>(object: T): T {
  const { name, namespace = '' } = object.metadata;
  const uid = `${namespace}.${name}.${object.kind}`.padEnd(36, '0');
  return JSON.parse(JSON.stringify({ ...object, metadata: { uid, resourceVersion: '123456', ...object.metadata } }));
}
