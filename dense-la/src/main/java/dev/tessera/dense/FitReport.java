package dev.tessera.dense;

import java.util.List;

/**
 * How the search for a Gaussian process's parameters ended.
 *
 * @param converged false if it ran out of evaluations
 * @param exact whether it ended on the full likelihood, and not on Vecchia's
 * @param logLikelihood the best value of that, which is the restricted one under REML
 * @param evaluations of both likelihoods
 * @param atBounds the parameters that ended on a bound
 */
public record FitReport(
    boolean converged,
    boolean exact,
    double logLikelihood,
    int evaluations,
    List<String> atBounds) {}
