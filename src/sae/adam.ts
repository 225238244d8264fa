/** PyTorch's defaults. The kernels of both back ends spell out the two decays as well. */
const MOMENTUM_DECAY = 0.9;
const VARIANCE_DECAY = 0.999;
const EPSILON = 1e-8;

/** One step's update is `weight -= rate * momentum / (√variance + epsilon)`. */
export interface AdamStep {
  rate: number;
  epsilon: number;
}

/** Folds both bias corrections into the two constants. Steps count from 1. */
export function adamStep(learningRate: number, step: number): AdamStep {
  const spread = Math.sqrt(1 - VARIANCE_DECAY ** step);
  return { rate: (learningRate * spread) / (1 - MOMENTUM_DECAY ** step), epsilon: EPSILON * spread };
}
