/** The BLAS providers for CPU cores, and the choice between them. Internal; uses no Spark. */
package dev.tessera.dense.cpu;
