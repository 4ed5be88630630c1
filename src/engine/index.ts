// The only file of the engine from which other folders may import. `eager.ts` exports nothing.
import { Engine as Implementation } from './engine.ts';
import type { Engine } from './interface.ts';
import type { Settings } from './policies/configuration.ts';

export function createEngine(settings: Partial<Settings> = {}): Engine {
  return new Implementation(settings);
}

export { Brake } from './brake/brake.ts';
export { limitOf, mendsDrift, sourceOf } from './brake/counted.ts';
export { describeSignature } from './brake/policy-brake.ts';
export { lacksParsers, loadParsers } from './computed/parsers.ts';
export { slug } from './computed/slug.ts';
export {
  findConfigMap,
  notReadYet,
  type Supplied,
  type TableSource,
  tableSources,
  withTables,
} from './computed/tables.ts';
export { copyPaths, whereCopied } from './copied-keys.ts';
export { trackingKeys } from './data/argocd.ts';
export type {
  AbsenceReason,
  Calculation,
  Explanation,
  KeyExplanation,
  KeyState,
  Provenance,
  Step,
} from './explain/explanation.ts';
export { describeMissingSource } from './explain/missing-source.ts';
export { inputsFrom } from './inputs.ts';
export type * from './interface.ts';
export { encode } from './ledger/format.ts';
export { entryKey, isBookkeeping, ledgerKey, splitsEntries } from './ledger/names.ts';
export type { Custodian, Ownership } from './ledger/ownership.ts';
export { LedgerReader } from './ledger/reader.ts';
export {
  bundledLinkNames,
  identityLink,
  LinkCatalogue,
  type LinkInput,
  linkIssues,
  linkWarnings,
  reservedLinkNames,
} from './links/catalogue.ts';
export { hncParents, isExternalToHnc } from './links/hnc.ts';
export type { Join } from './links/join.ts';
export { karmadaIdLabels } from './links/karmada.ts';
export { isUnserved } from './links/visibility.ts';
export { type ManifestPlan, type ManifestPlans, planManifests } from './manifests.ts';
export { ownershipIn } from './match/read.ts';
export { isNeverWritten, ReservedKeys } from './match/reserved.ts';
export { ownedKeys } from './objects/managed-fields.ts';
export type { Observed } from './objects/observed.ts';
export { Projector, type RawObject, type Reads } from './objects/project.ts';
export { unionOf } from './objects/reads.ts';
export { type Action, handsDown, leavesEntry } from './plan/change.ts';
export { ownersAbove } from './plan/originals.ts';
export { describeProblem, isFinding, type Problem } from './plan/problems.ts';
export { Configuration, type Inputs, type Settings } from './policies/configuration.ts';
export { droppedKeys, unknownKeys } from './policies/edit.ts';
export {
  enforced,
  isDryRun,
  isTenant,
  lockedRules,
  type Policy,
  type PolicyInput,
  policyId,
} from './policies/policy.ts';
export { policyIssues, policyWarnings } from './policies/validate.ts';
export { type KeyPattern, type LockInputs, lockInputsOf, pathsRead } from './requests/lock-inputs.ts';
export type { Breach } from './requests/locks.ts';
export type { ParentRef } from './requests/parents.ts';
export { settleClaims } from './requests/patch.ts';
export type { AdmissionRequest, PatchOperation } from './requests/request.ts';
export { type ClusterFacts, entersCluster, isServed, type NamedKind, Scope, type Watch } from './scope.ts';
export { knownSensitivity, sensitivityOf } from './values/sensitivity.ts';
export { bundledTemplatePaths, hasWritableTemplates, isLeftAloneKind, templatePathsOf } from './values/targets.ts';
