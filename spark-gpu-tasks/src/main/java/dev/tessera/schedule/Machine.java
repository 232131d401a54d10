package dev.tessera.schedule;

import dev.tessera.plan.Step;

/** What a scheduler knows of one rank's workers. Cores are numbered first, then GPUs. */
public interface Machine {
  /** How many tasks a GPU's worker keeps enqueued, so that their copies run ahead of compute. */
  int GPU_PIPELINE_DEPTH = 6;

  int cores();

  int gpus();

  /** Seconds since any fixed moment. */
  double now();

  boolean canRun(Step step, int worker);

  double runSeconds(Step step, int worker);

  /** The time to bring the step's inputs to the worker's memory. */
  double transferSeconds(Step step, int worker);

  default int workers() {
    return cores() + gpus();
  }
}
