// What test does. It is imported on demand.

import { servedKinds } from '../cluster/served.ts';
import { unknownKeys } from '../engine/index.ts';
import { located, readTests, remarkText, type TestCase } from '../manifests/index.ts';
import { describeObject, type GroupKind, groupOf } from '../model/type.ts';
import { forecast } from '../oneshot/forecast.ts';
import { OfflineClient } from '../oneshot/offline/client.ts';
import { differences } from '../report/differences.ts';
import { explanationText } from '../report/explain.ts';
import { indented } from '../report/table.ts';
import { Terminal } from '../report/terminal.ts';
import { count } from '../report/words.ts';
import { didYouMean } from '../util/nearest.ts';
import { printable } from '../util/printable.ts';
import type { Context } from './context.ts';
import { storeOf } from './from.ts';
import { withSession } from './session.ts';

export async function runTests(paths: readonly string[], context: Context): Promise<void> {
  const terminal = new Terminal(context);
  const tests = await readTests(paths, {
    stdin: context.stdin,
    env: context.env,
    report: (remark) => terminal.warn(remarkText(remark), remark.severity),
  });
  if (tests.length === 0) throw new Error(`there is no file named *.test.yaml in ${paths.join(', ')}`);
  let failed = 0;
  for (const test of tests) {
    const lines = await run(test, context, terminal);
    if (lines.length > 0) failed++;
    const verdict = lines.length > 0 ? terminal.colours.red('FAIL') : terminal.colours.green('ok  ');
    const heading = printable(located(test.at(), count(Object.keys(test.expect).length, 'object')));
    terminal.print(`${[`${verdict} ${heading}`, ...indented(lines)].join('\n')}\n`);
  }
  terminal.print(`${count(tests.length, 'test')}, ${failed || 'none'} failed.\n`);
  if (failed > 0) context.reportFindings();
}

/** Returns the lines that describe the differences. */
function run(test: TestCase, context: Context, terminal: Terminal): Promise<string[]> {
  const clientOf = (manifests: TestCase['manifests']): OfflineClient =>
    new OfflineClient(
      storeOf(manifests, (message) => terminal.warn(message)),
      'the test',
    );
  const members = new Map([...test.members].map(([name, manifests]) => [name, clientOf(manifests)]));
  const use: Parameters<typeof withSession<string[]>>[2] = async ({ load }) => {
    const kinds = [test.manifests, ...test.members.values()].flat().map(({ object }) => ({
      group: groupOf(String(object.apiVersion)),
      kind: object.kind,
    }));
    const isUsed = (type: GroupKind): boolean =>
      kinds.some(({ group, kind }) => group === type.group && kind === type.kind);
    const snapshot = await load({
      members,
      aim: ({ all }) => ({
        types: [...all.values()]
          .flatMap(({ name, discovery }) => servedKinds(name, discovery))
          .map(({ type }) => type)
          .filter(isUsed),
      }),
    });
    const foreseen = await forecast(snapshot, 'approve');
    const handles = new Map([...snapshot.engine.objects()].map((handle) => [describeObject(handle.object), handle]));
    for (const policy of snapshot.engine.config.policies) {
      const sources = [...handles.values()].map(({ object }) => object).filter(({ type }) => policy.mayBeSource(type));
      for (const slip of unknownKeys(policy, sources)) terminal.warn(`the policy ${policy.id}: ${slip}`);
    }
    return Object.entries(test.expect).flatMap(([name, expected]) => {
      const handle = handles.get(name);
      if (!handle) {
        const hint = didYouMean(name, handles.keys()) || '; name it as in "Namespace shop" or "Pod shop/web"';
        throw new Error(located(test.at(['expect', name]), `the test has no object "${name}"${hint}`));
      }
      const found = differences(foreseen, handle, expected);
      const keys = found.flatMap(({ key }) => key ?? []);
      const explanation =
        keys.length > 0 ? explanationText(snapshot.engine.explain(handle, { keys }), [], terminal.colours) : '';
      return [
        ...found.map(({ path, message }) =>
          located(test.at(['expect', name, ...path]), `${printable(name)}: ${message}`),
        ),
        ...indented(explanation.split('\n').filter(Boolean)),
      ];
    });
  };
  return withSession({ policy: test.policies }, context, use, clientOf(test.manifests));
}
