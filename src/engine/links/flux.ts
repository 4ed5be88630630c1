import type { JoinSpec } from '../../api/link.ts';
import { parsePath } from '../../api/path.ts';
import { valuesAt } from '../match/read.ts';
import { declaredJoin } from './declared.ts';
import type { Join } from './join.ts';

const kubeconfigs = ['spec.kubeConfig.secretRef.name', 'spec.kubeConfig.configMapRef.name'].map(parsePath);

/**
 * Compiles a join, leaving out the parents that apply to another cluster. A local object that carries such a parent's
 * name was applied by a parent of the same name elsewhere.
 */
export function fluxJoin(spec: JoinSpec): Join {
  const join = declaredJoin(spec);
  return {
    ...join,
    isParent: (subject) => kubeconfigs.every((path) => valuesAt(subject, path).length === 0),
    reads: (type) => [...(join.reads?.(type) ?? []), ...(join.parentType(type) ? kubeconfigs : [])],
  };
}
