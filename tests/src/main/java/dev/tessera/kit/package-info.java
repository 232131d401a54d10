/** A self-check and benchmark for a GPU host that has no Spark. */
package dev.tessera.kit;
