/** The commands. Their flags, JSON fields and exit statuses are public; these classes are not. */
package dev.tessera.cli;
