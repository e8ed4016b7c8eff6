"""The search for counterexamples. It shares only the syntax tree with the prover, and never proves."""
