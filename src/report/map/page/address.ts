// Keeps the view in the address, so that a reload, Back and a link to a later map all lead to the same place.
import type { Looks } from './looks.ts';
import { firstStage, stagesOf } from './stage.ts';
import { keyId } from './thing.ts';
import type { View } from './view.ts';

/** Browsers limit how often the address may change, and a held arrow key selects faster than that. */
const quietMs = 200;

export function readAddress(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1));
}

/** The parts of the view that Back returns to. Those at their defaults are undefined. */
function placeOf({ data, graph, colouring, tab, filter, selected }: View): Record<string, string | undefined> {
  return {
    key: keyId(graph, colouring.key),
    at: colouring.stage === firstStage(data) ? undefined : colouring.stage,
    tab: tab === 'graph' && data.opensOn === 'graph' ? undefined : tab,
    show: filter,
    object: selected?.thing?.id,
  };
}

function describeId(id: string): string {
  const [cluster, , kind, namespace, ...name] = id.split('/');
  if (name.length === 0) return `the object ${id}`;
  return `${kind} ${namespace && `${namespace}/`}${name.join('/')}${cluster && ` in ${cluster}`}`;
}

/** Returns what the address names that this map does not have. */
function goTo(view: View, address: URLSearchParams): string[] {
  const { data } = view;
  const [key, at, tab, show, object] = ['key', 'at', 'tab', 'show', 'object'].map(
    (name) => address.get(name) || undefined,
  );
  const stage = stagesOf(data).find((each) => each === at);
  view.colourBy(key, stage ?? firstStage(data));
  const filter = show && view.colouring.canFilterBy(show) ? show : undefined;
  view.narrow(address.get('search') ?? '', filter);
  view.select(view.itemWith(object));
  const implied = view.selected || view.matches ? 'graph' : data.opensOn;
  view.turnTo(tab === 'graph' || tab === 'summary' ? tab : implied);
  const lacking = [
    key && key !== keyId(view.graph, view.colouring.key) && `the key ${key.slice(key.indexOf(':') + 1)}`,
    at && !stage && `the stage "${at}"`,
    show && !filter && `the filter "${show.replace(/^value:/, '')}"`,
    object && !view.selected && describeId(object),
  ];
  return lacking.flatMap((each) => each || []);
}

/** `report` is told, after each move to another address, what the map lacks of it. */
export function followAddress(view: View, looks: Looks, report: (lacking: readonly string[]) => void): void {
  let timer: number | undefined;
  let lastStep = '';
  // A search is one step, however many letters it has.
  const step = (): string => JSON.stringify([placeOf(view), view.query !== '']);
  const write = (): void => {
    const parts = [...Object.entries({ ...placeOf(view), search: view.query }), ...looks.chosen];
    const address = new URLSearchParams(parts.filter((part): part is [string, string] => Boolean(part[1])));
    history[step() === lastStep ? 'replaceState' : 'pushState'](null, '', `#${address}`);
    lastStep = step();
  };
  const writeSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(write, quietMs);
  };
  const read = (): void => {
    const lacking = goTo(view, readAddress());
    report(lacking);
    clearTimeout(timer);
    lastStep = step();
    // An earlier address may have another theme, and the reader keeps the present one.
    if (lacking.length === 0 && looks.chosen.size > 0) write();
  };
  read();
  view.listen(writeSoon);
  looks.listen(writeSoon);
  addEventListener('hashchange', read);
}
