// Writes the policy that makes one key clean and complete, from what a survey found.
import { Document } from 'yaml';
import { apiVersion } from '../../api/names.ts';
import { slug } from '../../engine/index.ts';
import { isBuiltIn } from '../../model/built-in.ts';
import { withoutPrefix } from '../../model/key.ts';
import { printable } from '../../util/printable.ts';
import { grouped, shownValue, someObjects, someOf } from '../words.ts';
import { plainWord } from './spellings.ts';
import { type Topic, valuesOf } from './survey.ts';

/** An expression may have 1,024 characters, so the keys and the corrections that it lists may each have this many. */
const longestList = 400;
const mostChoices = 12;
const workloads = ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob'];

/** YAML on one line. kubectl reads version 1.1, in which a bare `on` or `yes` is no string. */
function inline(value: unknown): string {
  const style = { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0, blockQuote: false } as const;
  return new Document(value, { version: '1.1' }).toString({ ...style, directives: false }).trim();
}

const matchers = (kinds: readonly string[], namespace?: string): string =>
  inline(kinds.map((kind) => ({ kind, namespace })));

function fitting(items: readonly string[]): string[] {
  let length = 0;
  return items.filter((item) => {
    length += item.length + 2;
    return length <= longestList;
  });
}

/** Each value of a label with the spelling that it should have: the commonest, but in lower case if that is in use. */
function cleanValues({ field, spellings }: Topic): Map<string, string> {
  return new Map(
    grouped(valuesOf(spellings), ({ value }) => (field === 'labels' ? plainWord(value) : value)).flatMap((alike) => {
      const [commonest] = alike;
      const clean = alike.find(
        ({ value, objects }) =>
          value === slug(value) && (objects === commonest.objects || value === slug(commonest.value)),
      );
      return alike.map(({ value }) => [value, (clean ?? commonest).value] as const);
    }),
  );
}

/** CEL for the clean value. Valid keys and label values have no quotes to escape. */
function expressionFor({ field, key, spellings }: Topic, clean: ReadonlyMap<string, string>): string {
  const keys = fitting([...new Set([key, ...spellings.map((use) => use.key)])].map((each) => `'${each}'`));
  const first = `first(object.metadata.${field}, [${keys.join(', ')}])`;
  const slugHelps = [...clean].some(([value, right]) => value !== right && slug(value) === right);
  const slugs = slugHelps && [...clean.values()].every((right) => slug(right) === right);
  const read = slugs ? `slug(${first})` : first;
  const corrections = [...clean]
    .map(([value, right]) => [slugs ? slug(value) : value, right])
    .filter(([value, right]) => value !== right)
    .map(([value, right]) => `'${value}': '${right}'`);
  if (corrections.length === 0) return read;
  return `cel.bind(v, ${read}, {${fitting([...new Set(corrections)]).join(', ')}}[?v].orValue(v))`;
}

function cleaningRule(topic: Topic, clean: ReadonlyMap<string, string>, exclude: readonly string[]): string[] {
  const { field, key, spellings } = topic;
  const odd = spellings.filter((use) => use.key !== key || use.values.some(({ value }) => clean.get(value) !== value));
  // Custom resources are left out: to name one's kind is to accept that its operator may react.
  const kinds = new Set(odd.flatMap((use) => use.kinds).flatMap(({ group, kind }) => (isBuiltIn(group) ? kind : [])));
  if (kinds.size === 0) return [];
  return [
    `# Give each object's own value one spelling. What this replaces comes back if you delete the policy.`,
    '- derive:',
    `    ${field}:`,
    `      ${inline(key)}: ${JSON.stringify(expressionFor(topic, clean))}`,
    `  to: ${matchers([...kinds].sort())}`,
    ...exclude,
    '  onConflict: Overwrite',
  ];
}

function doubts({ key, doubtfulKeys, doubtfulValues, disagreeing }: Topic, partial: boolean): string[] {
  return [
    ...(partial ? ['This rests on a partial view of the cluster, and may reach objects that were not seen.'] : []),
    ...(disagreeing.length > 0
      ? [`The spellings disagree on ${someObjects(disagreeing)}. The first one named below wins.`]
      : []),
    ...(doubtfulKeys.length > 0
      ? [`These keys may mean ${key} too, and are not merged: ${someOf(doubtfulKeys, 8)}`]
      : []),
    ...doubtfulValues
      .slice(0, mostChoices)
      .map(
        (pair) => `These values may be one, and are not merged: ${pair.map((value) => shownValue(value)).join(', ')}`,
      ),
  ].map((line) => `# ${printable(line)}`);
}

/** What the survey covered. The policy covers no more. */
export interface Surveyed {
  readonly namespace: string | undefined;
  /** Globs of namespaces. */
  readonly exempt: readonly string[];
  readonly partial: boolean;
}

export function suggestion(topic: Topic, { namespace, exempt, partial }: Surveyed): string {
  const exclude = exempt.length > 0 ? [`  exclude: ${inline(exempt.map((glob) => ({ namespace: glob })))}`] : [];
  const { field, key } = topic;
  const clean = cleanValues(topic);
  const choices = [...new Set(clean.values())].sort();
  const offersChoices = field === 'labels' && choices.length > 0 && choices.length <= mostChoices;
  // Only a source hands its own value on, and a workload's pods should follow the workload.
  const hasKey = (name: string): boolean =>
    topic.spellings.some(({ kinds }) => kinds.some(({ kind }) => kind === name));
  const rules = [
    `# Hand it down. An object that has its own value keeps it.`,
    `- inherit: ${inline({ [field]: [key] })}`,
    '  to: [{builtIn: true}]',
    ...exclude,
    ...cleaningRule(topic, clean, exclude),
    '# Report what is still without it. Once nothing is, "action: Deny" keeps it so.',
    '- require:',
    `    ${field}:`,
    `      ${inline(key)}: {}${offersChoices ? `   # or ${inline({ oneOf: choices })}` : ''}`,
    '    action: Report',
    `  to: ${matchers([...workloads, 'Job'])}`,
    ...exclude,
  ];
  return [
    '# To see what this would change: heirloom plan --policy FILE',
    ...doubts(topic, partial),
    `apiVersion: ${apiVersion}`,
    'kind: ClusterMetadataPolicy',
    'metadata:',
    `  name: ${inline(slug(withoutPrefix(key).replace(/[_.]/g, '-')))}`,
    'spec:',
    `  from: ${matchers(['Namespace', ...workloads.filter(hasKey)], namespace)}`,
    `  through: [${namespace ? '' : 'namespace-tree, '}namespace, owner]`,
    '  # A change to more objects than this waits for "heirloom approve". So does deleting the policy.',
    '  safety: {maxChanges: 50}',
    '  rules:',
    ...rules.map((line) => `    ${line}`),
    '',
  ].join('\n');
}
