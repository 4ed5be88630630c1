export { compileExpression } from './cel.ts';
export { parseTable } from './csv.ts';
export { compilePattern } from './pattern.ts';
