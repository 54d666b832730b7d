// Computes metrics from summed counts, by the rules of analysis/evaluator.cpp.
import { runProgram } from './program.js';

/** From the most to the least trusted, as in analysis/report.hpp. */
export const statuses = ['ok', 'estimate', 'unreliable', 'absent'];

export const leastMultiplexedSeconds = 0.01;

export function downgrade(value, status, reason) {
  if (statuses.indexOf(status) > statuses.indexOf(value.status)) Object.assign(value, { status, reason });
  return value;
}

/** The sums of a model's inputs over one set of places, each made when it is first needed. */
class Sums {
  #sums = [];
  #footing;

  constructor(adder, model, scope, places) {
    Object.assign(this, { adder, model, scope, weighted: adder.weigh(places) });
  }

  of(index) {
    const input = this.model.inputs[index];
    this.#sums[index] ??= input.onPackage
      ? this.adder.sumPackages(input, this.scope.packages)
      : this.adder.sum(input, this.weighted);
    return this.#sums[index];
  }

  isWhole(index) {
    return this.of(index).places === this.weighted.places.length;
  }

  /** A group that saw fewer cycles than its share is scaled up to what all groups saw together. */
  factor(index) {
    const { footing, raw } = this.model.inputs[index];
    const serves = (copy) => this.isWhole(copy) && this.of(copy).value > 0;
    const isRaw = this.model.separateRuns || (raw && this.of(index).multiplexed);
    if (footing < 0 || !isRaw || !serves(footing)) return 1;
    if (this.#footing === undefined) {
      const copies = this.model.footingCopies.filter(serves).map((copy) => this.of(copy));
      const total = (part) => copies.reduce((sum, copy) => sum + part(copy), 0);
      this.#footing = total(({ value, coverage }) => value * coverage) / total(({ coverage }) => coverage);
    }
    return this.#footing / this.of(footing).value;
  }
}

/** For one model in one scope and range. */
export class Evaluator {
  #own;
  #wholeCores;
  #slots;

  constructor(adder, model, scope, { seconds, cpus }) {
    this.#own = new Sums(adder, model, scope, scope.places);
    if (scope.wholeCores.length > 0) this.#wholeCores = () => new Sums(adder, model, scope, scope.wholeCores);
    this.#slots = [seconds || NaN, cpus || NaN, scope.sockets || NaN];
  }

  /** `bound` is one of the model's metrics. The error is known only if it is 0. */
  evaluate(bound, metric) {
    const value = { metric, value: NaN, error: NaN, coverage: 1, status: 'ok', reason: '', overThreshold: false };
    const ofCore = bound.coreWide && this.#wholeCores;
    const sums = ofCore ? this.#wholeCores() : this.#own;
    const isConstant = bound.program.length === 1 && bound.program[0][0] === 'constant';
    const isIdleConstant = isConstant && this.#own.weighted.places.length === 0;
    if (bound.program.length === 0 || isIdleConstant || !this.#gather(bound, sums, value)) {
      return downgrade(value, 'absent', 'its events were not counted');
    }
    if (ofCore) downgrade(value, 'estimate', 'of the whole core, with both its threads');
    if (bound.estimate) downgrade(value, 'estimate', 'approximated from other events');
    if (bound.uncorrected) downgrade(value, 'estimate', "a correction term's event is missing");
    const result = runProgram(bound.program, this.#slots);
    if (!Number.isFinite(result)) return downgrade(value, 'absent', 'it cannot be computed for this scope and time');
    value.value = result;
    if (value.coverage > 1 - 1e-9 && !sums.model.separateRuns) value.error = 0;
    return value;
  }

  #gather(bound, sums, value) {
    const inputs = bound.inputs.map((index) => sums.model.inputs[index]);
    const complete = bound.inputs.every((index, i) => inputs[i].onPackage || sums.isWhole(index));
    const places = complete ? sums.weighted : sums.adder.keepComplete(inputs, sums.weighted);
    if (!complete) downgrade(value, 'estimate', 'not counted on all its CPUs or threads');
    return bound.inputs.every((index, i) => {
      const sum = complete || inputs[i].onPackage ? sums.of(index) : sums.adder.sum(inputs[i], places);
      if (sum.places === 0) return false;
      this.#slots[bound.slots[i]] = complete ? sum.value * sums.factor(index) : sum.value;
      value.coverage = Math.min(value.coverage, sum.coverage);
      if (sum.multiplexed && sum.seconds < leastMultiplexedSeconds)
        downgrade(value, 'unreliable', 'counted too briefly');
      return true;
    });
  }
}
