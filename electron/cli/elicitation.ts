import { Cancelled, messageOf } from '#shared/failure.ts';
import { asObject, asString, type JsonObject, parseJson, stringifyJson } from '#shared/json.ts';
import type { Answer, Question } from '#shared/questions.ts';
import { type Property, shapeOf } from '#shared/schema/shape.ts';
import { unlessAborted } from '../host/waiting.ts';
import { command } from './command.ts';
import { printable, printDiagnostic } from './report.ts';
import { typedArguments } from './typed-arguments.ts';

type Prompt = (question: string) => Promise<string>;

async function askProperty(
  prompt: Prompt,
  schema: JsonObject,
  { name, required, shape }: Property,
): Promise<JsonObject> {
  const field = shape();
  const preset = field.schema.default;
  const takes = field.kind === 'choice' ? field.options.join(', ') : field.kind === 'boolean' ? 'y or n' : field.label;
  const about = [
    asString(field.schema.description),
    takes,
    preset === undefined ? !required && 'optional' : `default ${stringifyJson(preset)}`,
  ];
  for (;;) {
    const typed = await prompt(`${name} (${about.filter(Boolean).join('; ')}): `);
    if (typed === '' && (preset !== undefined || !required)) return { [name]: preset };
    try {
      const spelled =
        field.kind === 'boolean'
          ? typed
              .trim()
              .toLowerCase()
              .replace(/^y(es)?$/, 'true')
              .replace(/^no?$/, 'false')
          : typed;
      const value = typedArguments(schema, [[name, spelled]]);
      const { checkSchema } = await import('../host/checks/schema.ts');
      const [issue] = checkSchema(stringifyJson(field.schema), stringifyJson(value[name])).issues;
      if (typed !== '' && !issue) return value;
      printDiagnostic(`${name} ${issue?.message ?? 'is required'}`);
    } catch (error) {
      printDiagnostic(messageOf(error).replace('--arg ', ''));
    }
  }
}

/** Puts a server's question to the person at the terminal. */
export async function elicitInTerminal(
  question: Question<'elicitation'>,
  signal?: AbortSignal,
): Promise<Answer<'elicitation'>> {
  const { serverName, message } = question;
  const { terminal } = command();
  const prompt: Prompt = async (text) =>
    (await unlessAborted(terminal.prompt(printable(text)), signal)) ?? Promise.reject(new Cancelled());
  try {
    printDiagnostic(
      `"${serverName}" asks: ${message}${question.mode === 'url' ? `\nIt wants you to visit ${question.url}` : ''}`,
    );
    if (/^n/i.test(await prompt(question.mode === 'form' ? 'Answer? [Y/n] ' : 'Done that? [Y/n] ')))
      return { action: 'decline' };
    if (question.mode === 'url') return { action: 'accept' };
    const schema = asObject(parseJson(question.schema));
    const shape = shapeOf(schema);
    const content: JsonObject = {};
    for (const property of shape.kind === 'object' ? shape.properties : [])
      Object.assign(content, await askProperty(prompt, schema, property));
    return { action: 'accept', content: stringifyJson(content) };
  } catch (error) {
    if (error instanceof Cancelled && !signal?.aborted) return { action: 'cancel' };
    throw error;
  }
}
