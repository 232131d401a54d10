/** Errors that name a place in a matrix. Rows and columns count from 1. Public API. */
package dev.tessera.dense.error;
