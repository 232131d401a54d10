/** The way in: {@link dev.tessera.Tessera} runs task programs on Spark. Public API. */
package dev.tessera;
