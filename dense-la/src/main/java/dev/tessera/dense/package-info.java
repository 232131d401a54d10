/** Distributed dense matrices and their factors. Public API, as is {@code dense.error}. */
package dev.tessera.dense;
