/** Tiled algorithms: plain loops that submit tile tasks. Internal; uses no Spark or CUDA. */
package dev.tessera.dense.algorithm;
