// Importing this loads all that a policy can need, for a host that cannot await `loadParsers`.
import * as libraries from './computed/libraries.ts';
import { useParsers } from './computed/parsers.ts';

useParsers(libraries);
