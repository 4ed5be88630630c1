import type { Subject } from '../match/read.ts';
import { declaredJoin } from './declared.ts';
import type { Join } from './join.ts';

const revisionOf = ({ ownership }: Subject): number => Number(ownership.get('version')) || 0;

/**
 * Joins a release's newest record to the objects that Helm has marked as the release's. The status is not asked, since
 * during an upgrade there is a moment when no record is "deployed".
 */
export function helmRelease(kind: string): Join {
  const join = declaredJoin({
    parent: { group: '', kind, selector: { matchLabels: { owner: 'helm' } } },
    child: { selector: { matchLabels: { 'app.kubernetes.io/managed-by': 'Helm' } } },
    match: [
      { parent: 'metadata.namespace', child: "metadata.annotations['meta.helm.sh/release-namespace']" },
      { parent: 'metadata.labels.name', child: "metadata.annotations['meta.helm.sh/release-name']" },
    ],
  });
  return {
    ...join,
    accepts(parent, _child, rivals) {
      for (const rival of rivals) if (revisionOf(rival) > revisionOf(parent)) return false;
      return true;
    },
  };
}
