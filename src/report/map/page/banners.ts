// What a reader must know before believing the numbers: that this is a preview, what waits, and what is out of sight.
import type { MapData, MapGraph } from '../data.ts';
import { button, type Content, count, element, listed, refill } from './dom.ts';
import { isPreview, type Stage, stageName, stagesOf } from './stage.ts';
import { keyId } from './thing.ts';
import type { View } from './view.ts';

/** As in `cost.yaml and shop.yaml`. It is empty unless the map is a preview. */
export function previewFiles({ preview }: MapData): string {
  const paths = [...(preview?.policy ?? []), ...(preview?.with ?? [])];
  return listed(paths.map((path) => path.split(/[\\/]/).findLast(Boolean) ?? path));
}

function sentences(data: MapData, stage: Stage): string[] {
  const { preview, written, waiting, ifEnforced, scope } = data;
  const dryRuns = listed(ifEnforced?.dryRuns ?? []);
  const lead = stage === 'now' ? 'How it looks before a sync with' : 'How it would look with';
  const files = preview ? [`${lead} ${previewFiles(data)}. Nothing has been written.`] : [];
  const amount = (objects: number): string => (objects === 0 ? 'nothing' : count(objects, 'object'));
  const changes = ({ written, timing }: MapGraph): string =>
    timing
      ? `would change ${amount(timing.now)} now, and ${amount(timing.onceApproved)} once approved.`
      : `would change ${amount(written)}.`;
  const waits = (graph: MapGraph, imagined: boolean): string[] =>
    graph.waiting.map(
      ({ policy, objects, maxChanges }) =>
        `Changes to ${count(objects, 'object')}${scope.namespace ? ' in the whole cluster' : ''} ${imagined ? 'would ' : ''}wait for approval, since the policy ${policy} has a limit of ${maxChanges}.`,
    );
  const trial = ifEnforced ? [`In DryRun: ${dryRuns}. If enforced, a sync ${changes(ifEnforced)}`] : [];
  if (ifEnforced && stage === 'enforced') return [...files, ...trial, ...waits(ifEnforced, true)];
  return [
    ...files,
    ...(written > 0 || (preview && waiting.length === 0) ? [`A sync ${changes(data)}`] : []),
    ...waits(data, preview !== undefined),
    ...trial,
  ];
}

/** Says which moment the page shows, and offers the others. It is hidden if there is only the present. */
export function stageBanner(view: View): HTMLElement {
  const { data } = view;
  const stages = stagesOf(data);
  const root = element('section', { 'aria-label': 'Stage', hidden: stages.length === 1 || undefined });
  const show = (): void => {
    const { stage, key, graph } = view.colouring;
    const choice = (each: Stage): Content =>
      button(
        { 'data-id': each, 'aria-pressed': each === stage },
        () => view.colourBy(keyId(graph, key), each),
        stageName(data, each),
      );
    const imagined = isPreview(data, stage);
    root.className = imagined ? 'stage preview' : 'stage';
    refill(
      root,
      element('p', {}, imagined && element('b', {}, 'Preview'), ' ', sentences(data, stage).join(' ')),
      element('div', 'segments', ...stages.map(choice)),
    );
  };
  view.listen((change) => change === 'colouring' && show());
  show();
  return root;
}

export function cautionBanner({ cautions }: MapData): Content {
  const items = cautions.map((caution) => element('li', {}, caution));
  return items.length > 0 && element('ul', { class: 'cautions', 'aria-label': 'Cautions', tabindex: 0 }, ...items);
}

/** Says what a link names that the map does not have. */
export function linkBanner(): { root: HTMLElement; report(lacking: readonly string[]): void } {
  const root = element('div', { class: 'notice', role: 'alert', hidden: true });
  const report = (lacking: readonly string[]): void => {
    root.hidden = lacking.length === 0;
    const text = `The link names ${listed(lacking)}, which this map does not have. It may be from another map.`;
    refill(
      root,
      element('p', {}, text),
      button('link', () => report([]), 'Dismiss'),
    );
  };
  return { root, report };
}
