package dev.tessera.runtime;

import dev.tessera.plan.Step;

/**
 * A task in a worker's hands.
 *
 * @param worker the worker's number in that run
 */
record Assignment(Run run, Step step, int worker) {}
