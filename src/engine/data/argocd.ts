/** With one of these, as a label or an annotation, Argo CD takes an object for its application's. */
export const trackingKeys: readonly string[] = ['argocd.argoproj.io/instance', 'argocd.argoproj.io/tracking-id'];

/** The annotations that stop it from then pruning the object, or deleting it with the application. */
export const protections: ReadonlyMap<string, readonly string[]> = new Map([
  ['argocd.argoproj.io/sync-options', ['Prune=false', 'Delete=false']],
  ['argocd.argoproj.io/compare-options', ['IgnoreExtraneous']],
]);

/** Where Argo CD's own manifests install it. Only its administrators may write an Application there. */
export const argocdNamespace = 'argocd';
