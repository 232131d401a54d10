/**
 * Adaptive Gauss-Radau steps, and ensembles. Both keep systems side by side in the lanes of rows,
 * so one arithmetic serves a lone system, a block of a large one, and many small ones.
 */
package dev.tessera.nbody.integration;
