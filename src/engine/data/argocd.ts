/** Argo CD treats an object with one of these labels or annotations as part of an application. */
export const trackingKeys: readonly string[] = ['argocd.argoproj.io/instance', 'argocd.argoproj.io/tracking-id'];

/** The annotations that stop Argo CD from pruning such an object, or deleting it with the application. */
export const protections: ReadonlyMap<string, readonly string[]> = new Map([
  ['argocd.argoproj.io/sync-options', ['Prune=false', 'Delete=false']],
  ['argocd.argoproj.io/compare-options', ['IgnoreExtraneous']],
]);

/** Where Argo CD's own manifests install it. Only its administrators may write an Application there. */
export const argocdNamespace = 'argocd';
