// Values that can be installed, but are unlikely to do what was meant. `install` prints these, and so do the chart's notes.
import { shardLabel } from '../api/shards.ts';
import { nearest } from '../util/nearest.ts';
import { listedKinds, versionPattern } from './kinds.ts';
import { nameLabel } from './names.ts';
import { and, Expression, each, entryOf, isMissing, matches, not, text, when } from './template.ts';
import { value } from './values.ts';

/** The flags of `heirloom run`. A test compares them. An unknown one is not refused, since the image may be newer. */
export const runFlags = `namespace health-address metrics-address concurrency qps reserved-key log-level silence-seconds
  member hub-name shard webhook-address webhook-url webhook-cert-dir leader-elect lease-seconds kubeconfig context cluster
  user server token certificate-authority insecure-skip-tls-verify as as-group request-timeout`.split(/\s+/);

/** Flags that other objects must agree with, and what to set in their place. */
const ownFlags = {
  'webhook-address': 'the value webhook.port',
  'metrics-address': 'the value metrics.port',
  'health-address': 'the value health.port',
  shard: 'the value shards',
  namespace: 'the namespace with -n',
};

function suggestion(arg: Expression): Expression {
  const general = '"heirloom run --help" lists them';
  return new Expression(JSON.stringify(general), (scope) => {
    const near = nearest(String(arg.evaluate(scope)).replace(/^--|=.*/gs, ''), runFlags);
    return near ? `did you mean --${near}?` : general;
  });
}

function argWarnings(arg: Expression): unknown[] {
  const isOneOf = (...flags: string[]) => matches(`^--(${flags.join('|')})([= ]|$)`, arg);
  return [
    when(
      matches('^-[^= ]+ ', arg),
      text`args: "${arg}" is one argument, so the pods will not start: write it as --FLAG=VALUE`,
    ),
    when(
      and(matches('^--', arg), not(isOneOf(...runFlags))),
      text`args: ${arg} is not a flag of "heirloom run", so the pods will not start; ${suggestion(arg)}`,
    ),
    Object.entries(ownFlags).map(([flag, setting]) =>
      when(isOneOf(flag), text`args: ${arg} changes the program, but not the objects that rely on it: set ${setting}`),
    ),
  ];
}

export const widening =
  'this installation was narrowed to some kinds, and with no "kinds" it becomes unrestricted: ' +
  'Heirloom may read and patch everything, Secrets included. To keep it narrow, give the kinds again';

export const warnings = [
  when(
    isMissing(value('kinds')),
    'kinds is blank, so Heirloom gets rights on all kinds: list some, or write [] if you mean all',
  ),
  each('kind', listedKinds, (kind) =>
    when(
      matches(`^${versionPattern}`, kind.field('group')),
      text`kinds: ${kind.field('plural')}.${kind.field('group')} seems to name a version, and then grants nothing: write PLURAL.GROUP`,
    ),
  ),
  each('arg', value('args'), argWarnings),
  (['podLabels', 'commonLabels'] as const).map((name) => [
    when(
      entryOf(value(name), nameLabel, ''),
      `${name}: ${nameLabel} is ignored, since Heirloom's selectors use it: choose another key`,
    ),
    when(
      entryOf(value(name), shardLabel, ''),
      `${name}: ${shardLabel} is ignored on a shard's pods, and makes the others look like a shard: use the value shards`,
    ),
  ]),
];
