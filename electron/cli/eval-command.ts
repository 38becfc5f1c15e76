import path from 'node:path';
import { TRIALS } from '#shared/evals/format.ts';
import { describePlan, type EvalPlan, type EvalRun } from '#shared/evals/run.ts';
import { type Failure, Fault, failureOf } from '#shared/failure.ts';
import { formatDuration } from '#shared/format.ts';
import { stringifyJson } from '#shared/json.ts';
import { runEvals } from '../host/evals/evals.ts';
import { EVALS } from '../host/evals/files.ts';
import { KEY_VARIABLE, type ModelOptions, modelsToAsk } from './eval-models.ts';
import { asJson, describeRun, summarize, testCasesOf } from './eval-report.ts';
import { printable, printDiagnostic, printFailure, printResult, printWarning, showProgress } from './report.ts';
import { conclude, filesIn, malformed, serversOf, type TestCase, untilStopped } from './suites.ts';
import type { Target, TargetOptions } from './target.ts';
import { createTerminalHost } from './terminal-host.ts';
import { exitStatus } from './with-server.ts';

export interface EvalOptions extends TargetOptions, ModelOptions {
  trials?: number;
  junit?: string;
}

/** The hints of a model's refusal are written for the window. */
function forTerminal(failure: Failure): Failure {
  const hint = `With --endpoint, the key is in ${KEY_VARIABLE}. A saved one is under Manage Models, in the window.`;
  if (failure.hint?.includes('Manage Models') && failure.side === 'model') return { ...failure, hint };
  return failure.hint?.startsWith('Untick') ? { ...failure, hint: undefined } : failure;
}

async function runFiles(paths: string[], target: Target, options: EvalOptions, signal: AbortSignal): Promise<number> {
  const read = filesIn(paths, EVALS).map((file) => ({ file, ...EVALS.read(file) }));
  const problems = read.flatMap(({ file, problem }) => (problem ? { file, ...problem } : []));
  const host = createTerminalHost(options);
  host.configuration.loadSettings();
  const unread = problems.map((problem): TestCase => {
    const [file, failure] = [path.relative('.', problem.file), host.secrets.hide(malformed(problem.file, problem))];
    printFailure(failure);
    return { name: path.basename(file), file, seconds: 0, trouble: { kind: 'error', text: failure.message } };
  });
  const servers = await serversOf(host, target, options);
  const files = read.flatMap(({ file, value: suite }) =>
    suite ? { file, suite, server: () => servers.for(file, suite.server) } : [],
  );

  let plan: EvalPlan | undefined;
  let runs: EvalRun[] = [];
  let planned = 0;
  try {
    const models = files.length > 0 ? await modelsToAsk(host.models, options) : [];
    planned = models.length * files.flatMap(({ suite }) => suite.cases).length;
    showProgress('Connecting');
    runs = await runEvals(host, {
      ...{ files, signal, as: options.as, allow: options.allow, trials: options.trials ?? TRIALS.usual },
      models,
      onPlan(made) {
        plan = made;
        for (const { file, caseIndex, failure } of made.problems)
          if (caseIndex !== undefined)
            printWarning(`${path.relative('.', file)}, case ${caseIndex + 1}: ${failure.message}`);
        if (made.trials > 0) printDiagnostic(`${describePlan(made)}.`);
      },
      onRetry: (reason, waitMs) => printWarning(`${reason}\nTrying again in ${formatDuration(waitMs)}.`),
      onProgress(run, done) {
        const isRunning = run.status === 'running';
        showProgress(isRunning ? `${done} of ${plan?.trials} trials: ${path.relative('.', run.file)}` : '');
        if (!isRunning && !options.json) void printResult(printable(describeRun(run)));
        if (run.failure) printFailure(forTerminal(run.failure));
      },
    });
  } catch (error) {
    printFailure(forTerminal(failureOf(error)));
    return exitStatus(error, false);
  } finally {
    servers.printTroubles();
  }

  const results = [...unread, ...runs.flatMap(testCasesOf)];
  const hasPassed = results.length > 0 && !signal.aborted && results.every(({ trouble }) => !trouble);
  const summary = summarize(runs, planned, problems.length);
  const shown = host.secrets.hide(problems).map((problem) => ({ ...problem, file: path.relative('.', problem.file) }));
  const json = { passed: hasPassed, summary, requests: plan?.requests, ...asJson(runs), problems: shown };
  await printResult(`${options.json ? stringifyJson(json) : summary}\n`);
  const statuses = runs.flatMap(({ failure, cases }) =>
    cases.flatMap(({ status }) => (failure && status === 'unfinished' ? exitStatus(Fault.from(failure), false) : [])),
  );
  return conclude(results, { junit: options.junit, signal, hasPassed, statuses });
}

export const evaluate = (paths: string[], target: Target, options: EvalOptions) =>
  untilStopped((signal) => runFiles(paths, target, options, signal));
