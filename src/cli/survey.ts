// What survey does. It is imported on demand.
import { isLeftAloneKind, isNeverWritten } from '../engine/index.ts';
import type { ObjectType } from '../model/type.ts';
import type { Clusters } from '../oneshot/clusters.ts';
import { servedBy } from '../oneshot/objects.ts';
import type { Load } from '../oneshot/withdraw.ts';
import { documentText, type Format } from '../report/data.ts';
import { suggestion } from '../report/survey/suggest.ts';
import { survey, topicNamed } from '../report/survey/survey.ts';
import { surveyCsv, surveyText, topicText } from '../report/survey/text.ts';
import { didYouMean } from '../util/nearest.ts';
import type { Context } from './context.ts';
import type { SnapshotFlags } from './flags.ts';
import { loadSelection } from './selection.ts';
import type { SelectionFlags } from './selection-flags.ts';
import { withSession } from './session.ts';

export interface SurveyFlags extends SnapshotFlags, SelectionFlags {
  readonly key?: string;
  readonly suggest?: string;
  readonly all?: boolean;
  readonly output: Format | 'csv';
}

function everyKind({ all }: Clusters): ObjectType[] {
  return [...all.values()].flatMap(servedBy).flatMap(({ type }) => (isLeftAloneKind(type) ? [] : type));
}

/** A survey is of the values as they stand, so it evaluates no policy, and reads only metadata. */
function withoutPolicies(load: Load): Load {
  return (options) =>
    load({
      only: () => [],
      sweep: 'never',
      alsoMembers: () => true,
      aim: (clusters) => ({ types: options?.aim?.(clusters).types ?? everyKind(clusters) }),
    });
}

export function runSurvey(flags: SurveyFlags, context: Context): Promise<void> {
  if (flags.suggest && isNeverWritten(flags.suggest))
    throw new Error(`--suggest: no rule may write ${flags.suggest}, since a controller acts on it; choose another key`);
  return withSession(flags, context, async ({ load, terminal }) => {
    const { snapshot, selection } = await loadSelection(withoutPolicies(load), flags, terminal);
    const found = survey(snapshot, selection);
    const key = flags.suggest ?? flags.key;
    const topic = key === undefined ? undefined : topicNamed(found, key);
    const keys = topic ? [topic] : found.keys;
    const style = terminal.style(flags.all);
    if (topic && flags.suggest) {
      const known = found.keys.map((each) => each.key);
      if (topic.spellings.length === 0) terminal.warn(`no object has the key "${key}"${didYouMean(topic.key, known)}`);
      terminal.print(
        suggestion(topic, {
          namespace: flags.namespace,
          exempt: selection.exempt ?? [],
          partial: snapshot.gaps.length > 0,
        }),
      );
    } else if (flags.output === 'text')
      terminal.print(topic ? topicText(found, topic, style) : surveyText(found, style));
    else if (flags.output === 'csv') terminal.print(surveyCsv(found, keys));
    else {
      const toolKeys = flags.all && !topic ? found.toolKeys : undefined;
      terminal.print(documentText(flags.output, 'Survey', { ...found, keys, toolKeys }, snapshot.gaps));
    }
  });
}
