/** Matrices to and from local arrays and Matrix Market files. Internal. */
package dev.tessera.dense.io;
