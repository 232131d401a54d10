/** The Java halves of the benchmarks. Each prints its figures as one JSON object. */
package dev.tessera.bench;
