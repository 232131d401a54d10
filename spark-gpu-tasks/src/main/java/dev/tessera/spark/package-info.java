/**
 * The driver's side of Tessera: it sizes runs, builds their lineage and starts their jobs.
 * Internal.
 */
package dev.tessera.spark;
