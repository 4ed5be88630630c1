import { expect, test } from 'vitest';
import { runProgram } from './program.ts';

async function errorOf(line: string) {
  let text = '';
  const stream = { write: (more: string) => (text += more) };
  expect(await runProgram(line.split(' '), { stdout: stream, stderr: stream, env: {} })).toBe(true);
  return text;
}

test.each(['plan cost.yaml', 'sync -f cost.yaml', 'audit --filename cost.yaml'])(
  '"%s" is told where a policy file goes',
  async (line) => expect(await errorOf(line)).toContain('--policy FILE'),
);

test.each(['plan --al', 'render -f apps'])('"%s" is not', async (line) =>
  expect(await errorOf(line)).not.toContain('--policy FILE'),
);

test('--help groups the commands by task, and leads with survey', async () => {
  let text = '';
  await runProgram(['--help'], { stdout: { write: (more: string) => (text += more) }, env: {} });
  expect(text).toMatch(/Start here:\n {2}survey .*Find out why:\n {2}explain .*New here\?.*heirloom survey /s);
  expect(text).not.toContain('Commands:');
});
