/** Runnable examples of the public API: {@code ./tessera run dev.tessera.examples.NAME}. */
package dev.tessera.examples;
