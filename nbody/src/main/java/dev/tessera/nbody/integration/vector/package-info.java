/** The lanes' inner loops on the Vector API, which are loaded by name where the JVM has it. */
package dev.tessera.nbody.integration.vector;
