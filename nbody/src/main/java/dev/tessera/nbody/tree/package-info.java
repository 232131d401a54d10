/**
 * Barnes-Hut gravity with quadrupoles, walked by groups. Space is cut into regions by the bodies
 * alone, so ranks change no bit. A force takes three rounds: a guess of each group's acceleration
 * sets how much a cell may err, a walk finds the forces and estimates their error, and the groups
 * that turn out to need it are walked again more finely.
 */
package dev.tessera.nbody.tree;
