// Runs the programs of model/program.hpp. NaN means "no value".

function logic(combine) {
  return (a, b) => {
    const [x, y] = [Number.isNaN(a) ? b : a, Number.isNaN(b) ? a : b];
    return Number.isNaN(x) ? NaN : Number(combine(x !== 0, y !== 0));
  };
}

function comparison(holds) {
  return (a, b) => (Number.isNaN(a) || Number.isNaN(b) ? NaN : Number(holds(a, b)));
}

const operators = {
  negate: (a) => -a,
  logical_not: (a) => (Number.isNaN(a) ? a : Number(a === 0)),
  absolute: (a) => Math.abs(a),
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => (b === 0 ? NaN : a / b),
  minimum: (a, b) => Math.min(a, b),
  maximum: (a, b) => Math.max(a, b),
  less: comparison((a, b) => a < b),
  less_equal: comparison((a, b) => a <= b),
  equal: comparison((a, b) => a === b),
  not_equal: comparison((a, b) => a !== b),
  logical_and: logic((a, b) => a && b),
  logical_or: logic((a, b) => a || b),
  select: (a, b, c) => (Number.isNaN(a) ? a : a !== 0 ? b : c),
};

const results = [];

/** A step is [operator, operands...], where an operand is an earlier step. The last step gives the result. */
export function runProgram(steps, slots) {
  for (let i = 0; i < steps.length; ++i) {
    const step = steps[i];
    if (step[0] === 'constant') results[i] = step[1] ?? NaN;
    else if (step[0] === 'input') results[i] = slots[step[1]] ?? NaN;
    else results[i] = operators[step[0]](results[step[1] ?? 0], results[step[2] ?? 0], results[step[3] ?? 0]);
  }
  return steps.length > 0 ? results[steps.length - 1] : NaN;
}
