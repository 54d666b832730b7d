// How the values of run.js are written, with the marks that the terminal uses.
import { fixed, isNumber, readable, share } from './format.js';

const marks = { estimate: '~', unreliable: '?' };

export function isPercent(metric) {
  return metric.unit.startsWith('%');
}

export function digits(metric, number) {
  return isPercent(metric) ? fixed(number, 1) : readable(number);
}

export function numberText({ metric, value, status }) {
  return (marks[status] ?? '') + digits(metric, value);
}

/** Empty if the error is 0 or unknown. */
export function errorText({ metric, value, error, errorIsLowerBound }) {
  if (!(error > 0)) return '';
  const size = isPercent(metric) ? fixed(Math.max(error, 0.1), 1) : readable(error, Math.max(value, error));
  return `±${size}${errorIsLowerBound ? '+' : ''}`;
}

export function quantityText(value) {
  if (!isNumber(value.value)) return 'no value';
  return [numberText(value), value.metric.unit, errorText(value)].filter(Boolean).join(' ');
}

/** How much of the time it was measured, and what is doubtful about it. */
export function trustText({ status, reason, coverage, error }) {
  if (status === 'absent') return `It has no value: ${reason}.`;
  const doubt = { estimate: ` An estimate: ${reason}.`, unreliable: ` Unreliable: ${reason}.` }[status] ?? '';
  const unknown = isNumber(error) ? '' : '; the error from that is not known for this view';
  return `Measured ${share(coverage)} of the time${unknown}.${doubt}`;
}

export function parentPath(metric) {
  return metric.path.slice(0, Math.max(metric.path.lastIndexOf('.'), 0));
}

export function colorOf(metric) {
  return metric.level > 0 ? `var(--${metric.family})` : 'var(--series-0)';
}
