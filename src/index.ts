// The library: the engine and the renderer, with no I/O.
import { handDownTo } from './library/hand-down.ts';
import { renderText } from './library/render.ts';
import { checkRenderArguments } from './library/render-options.ts';
import type { HandDownOptions, HandedDown, KubernetesObject, Rendered, RenderOptions } from './library/types.ts';

export type * from './library/types.ts';

/**
 * Applies policies to plain objects, as `heirloom render` does to files: with no ledger, and nothing left alone.
 * The objects given are not changed. A bad policy throws an Error that names the field.
 */
export function handDown<T extends KubernetesObject>(objects: readonly T[], options: HandDownOptions): HandedDown<T> {
  return handDownTo(objects, options);
}

/** Labels the manifests in a YAML text, and keeps every other byte. Bad input throws an Error that gives the line. */
export function render(text: string, options?: RenderOptions): Rendered {
  const warnings = checkRenderArguments(text, options);
  const rendered = renderText(text, options);
  return { ...rendered, warnings: [...warnings, ...rendered.warnings] };
}
